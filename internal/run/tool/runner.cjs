// @ts-check
// Calls one function of a tool skill. The request arrives on standard input and
// the reply goes into a file, which leaves both output streams to the tool.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");

/**
 * @typedef {object} Request
 * @property {string} dir The skill's folder.
 * @property {string} [link] Where to link that folder, and load it from.
 * @property {string} entry
 * @property {string} tool
 * @property {object} args
 * @property {string} result The file for the reply: {value} or {error}.
 */

async function main() {
  /** @type {Request} */
  const request = JSON.parse(Buffer.concat(await process.stdin.toArray()).toString());
  const exit = process.exit.bind(process);
  let replied = false;

  /** @param {string} json */
  function reply(json) {
    if (replied) return;
    replied = true;
    fs.writeFileSync(request.result, json);
    // Timers and sockets that the tool left open must not keep the process alive.
    setTimeout(() => exit(0), 1000);
    process.stdout.write("", () => process.stderr.write("", () => exit(0)));
  }
  /** @param {string} error It continues the words "tool X". */
  const fail = (error) => reply(JSON.stringify({ error: error.replaceAll(request.link ?? request.dir, () => request.dir) }));

  let failure = `could not load ${request.entry}`;
  process.on("uncaughtException", (error) => fail(`${failure}: ${describe(error)}`));
  process.on("beforeExit", () => fail("hangs: it waits for a promise that nothing will settle"));
  try {
    const exported = await load(request);
    const owner = [exported, exported.default].find((o) => exportsFunction(o, request.tool));
    if (!owner) {
      const names = Object.keys({ ...exported, ...Object(exported.default) }).filter((name) => name !== "module.exports");
      return fail(`is not a function that ${request.entry} exports; it exports [${names.join(", ")}]`);
    }
    failure = "threw";
    const value = await owner[request.tool](request.args);
    failure = "returned something that is not JSON";
    const json = value === undefined ? "null" : JSON.stringify(value);
    if (json === undefined) return fail(`${failure}: a ${typeof value}`);
    reply(`{"value":${json}}`);
  } catch (error) {
    fail(`${failure}: ${describe(error)}`);
  }
}

/**
 * import() reads both kinds of module, and gives a CommonJS module's exports as the default.
 * @param {Request} request
 */
function load({ dir, link, entry }) {
  try {
    if (link) fs.symlinkSync(dir, link, "junction");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw error;
  }
  return import(pathToFileURL(path.join(link ?? dir, entry)).href);
}

/**
 * @param {any} owner
 * @param {string} name
 */
function exportsFunction(owner, name) {
  return typeof owner?.[name] === "function" && (Object.hasOwn(owner, name) || !(name in Function.prototype));
}

/**
 * Gives an error's message, its causes, and the frames that are the skill's own.
 * @param {unknown} error
 */
function describe(error) {
  if (!(error instanceof Error)) return typeof error === "string" ? error : inspect(error, { maxStringLength: null });
  let message = String(error);
  for (let cause = error.cause, n = 0; cause instanceof Error && n < 5; cause = cause.cause, n++) {
    message += `: ${cause.message}`;
  }
  const frames = String(error.stack)
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !line.includes("node:") && !line.includes(__filename));
  return [message, ...frames.slice(0, 5)].join("\n");
}

void main();
