// usage: node client.mts KNACK stdio|http, in the home of home.txtar.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolResultSchema, ElicitRequestSchema, PromptListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { parse } from "yaml";
import { z } from "zod";

const [knack, kind] = process.argv.slice(2);
const workspace = ".openclaw/workspace";
const env = { ...process.env, OPENCLAW_BUNDLED_SKILLS_DIR: `${process.cwd()}/bundled` } as Record<string, string>;
setTimeout(() => assert.fail("timed out"), 120_000).unref();

async function transport(): Promise<Transport> {
  if (kind === "stdio") return new StdioClientTransport({ command: knack, args: ["mcp"], env });
  const server = spawn(knack, ["mcp", "--http", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const url = new URL(String(await once(server.stdout, "data")).trim());
  assert.equal(url.hostname, "127.0.0.1");
  await assert.rejects(new Client({ name: "no-token", version: "1" }).connect(new StreamableHTTPClientTransport(url)), { code: 401 });
  const token = execFileSync(knack, ["mcp", "--print-token"], { env, encoding: "utf8" }).trim();
  return new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
}

const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
const questions: string[] = [];
let answer = "once";
client.setRequestHandler(ElicitRequestSchema, (request) => {
  questions.push(request.params.message);
  return { action: "accept", content: { answer } };
});
await client.connect(await transport());

async function call(name: string, args: Record<string, unknown>): Promise<{ text: string; failed: boolean }> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  return { text: result.content.map((c) => (c.type === "text" ? c.text : "")).join("\n"), failed: result.isError ?? false };
}

// The skills extension, with the checks that it asks of a host.
assert.deepEqual(client.getServerCapabilities()?.extensions, { "io.modelcontextprotocol/skills": {} });
const Skill = z.object({
  uri: z.string(),
  frontmatter: z.record(z.string(), z.unknown()),
  resources: z.array(z.object({ uri: z.string(), digest: z.string(), size: z.number() })),
});
const Result = z.object({ resultType: z.literal("complete"), ttlMs: z.number(), cacheScope: z.literal("private") });
const { skills } = await client.request({ method: "skills/list" }, Result.extend({ skills: z.array(Skill) }));
assert.deepEqual(skills.map((s) => s.frontmatter.name), ["lenient", "model-only", "notes"]);
for (const skill of skills) {
  const got = await client.request({ method: "skills/get", params: { uri: skill.uri } }, Result.extend({ skill: Skill }));
  assert.deepEqual(got.skill, skill);
  for (const { uri, digest, size } of skill.resources) {
    const [file] = (await client.readResource({ uri })).contents;
    const bytes = "text" in file ? Buffer.from(file.text) : Buffer.from(file.blob, "base64");
    assert.deepEqual([`sha256:${createHash("sha256").update(bytes).digest("hex")}`, bytes.length], [digest, size]);
    if (uri === skill.uri) assert.deepEqual(parse(bytes.toString().split(/^---$/m)[1]), skill.frontmatter);
  }
}
assert.equal(skills[2].resources.length, 5);
for (const name of ["gated", "disabled", "excluded", "absent"]) {
  await assert.rejects(client.request({ method: "skills/get", params: { uri: `skill://${name}/SKILL.md` } }, Result), { code: -32602 });
}

// Tools and prompts.
assert.equal((await client.listTools()).tools.length, 5);
assert.match((await call("find_skills", { query: "meeting" })).text, /^{"results":\[{"name":"notes",[^}]*}\]}$/);
assert.match((await call("read_skill", { name: "notes" })).text, /^Run \/.*notes\/scripts\/show.sh/);
const prompt = await client.getPrompt({ name: "user_only", arguments: { request: "now" } });
assert.match(JSON.stringify(prompt.messages), /Only when asked.*"now"/);
assert.deepEqual(await call("adder__add", { a: 2, b: 3 }), { text: '{"sum":5}', failed: false });
assert.equal((await call("adder__add", { a: "two" })).failed, true);

// A script runs only when allowed, with its key, which does not come back.
const script = { name: "notes", path: "scripts/show.sh", args: ["$HOME; x"] };
questions.length = 0;
answer = "no";
assert.equal((await call("run_skill_script", script)).failed, true);
answer = "always";
for (let i = 0; i < 2; i++) {
  const { text } = await call("run_skill_script", script);
  assert.match(text, /length=16 first=\$HOME; x/);
  assert.doesNotMatch(text, /key-of-the-notes/);
}
assert.equal(questions.length, 2);
assert.match(questions[0], /show\.sh/);
assert.equal(readFileSync(`${workspace}/runs.txt`, "utf8"), "ran\nran\n");

// An edit is announced.
const changed = new Promise((resolve) => client.setNotificationHandler(PromptListChangedNotificationSchema, resolve));
writeFileSync(`${workspace}/skills/notes/SKILL.md`, "---\nname: notes\ndescription: Sort the pantry\n---\nNew.\n");
await changed;
assert.equal((await client.listPrompts()).prompts.find((p) => p.name === "notes")?.description, "Sort the pantry");
assert.match((await call("find_skills", { query: "pantry" })).text, /"notes"/);

await client.close();
console.log("passed");
process.exit(0);
