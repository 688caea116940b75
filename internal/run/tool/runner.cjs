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

/** @typedef {import("node:net").Socket} Socket */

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
    useProxy();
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

/**
 * Sends fetch, http and https through the sandbox's proxy. Node 20 ignores the
 * proxy variables, and later versions heed them only in their default agents.
 */
function useProxy() {
  const address = process.env.HTTPS_PROXY;
  if (!address || process.env.NO_PROXY) return; // a proxy with exceptions is not the sandbox's
  const proxy = new URL(address);
  const [http, https, net, tls] = [require("node:http"), require("node:https"), require("node:net"), require("node:tls")];
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");

  /**
   * @param {string} host
   * @param {number | string} port
   * @param {import("node:tls").ConnectionOptions | undefined} secure
   * @param {(error: Error | null, socket?: Socket) => void} done
   */
  function tunnel(host, port, secure, done) {
    host = host.replace(/^\[|\]$/g, "");
    const target = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
    http
      .request({
        method: "CONNECT",
        path: target,
        headers: { host: target, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) },
        createConnection: () => net.connect(Number(proxy.port || 80), proxy.hostname),
      })
      .on("error", done)
      .on("connect", (response, socket) => {
        if (response.statusCode !== 200) {
          socket.destroy();
          return done(new Error(`the sandbox's proxy answered ${response.statusCode} ${response.statusMessage} for ${target}`));
        }
        if (!secure) return done(null, socket);
        const servername = secure.servername || (net.isIP(host) ? undefined : host);
        const secured = tls.connect({ ...secure, socket, host, servername }, () => {
          secured.off("error", done);
          done(null, secured);
        });
        secured.once("error", done);
      })
      .end();
  }

  for (const client of /** @type {any[]} */ ([http, https])) {
    const direct = client.Agent.prototype.createConnection;
    client.Agent.prototype.createConnection = function (/** @type {any} */ options, /** @type {any} */ done) {
      if (options.socketPath || options.socket) return direct.call(this, options, done);
      tunnel(options.host, options.port, client === https ? options : undefined, done);
    };
    client.globalAgent = new client.Agent({ keepAlive: true });
  }

  // fetch takes its dispatcher from this symbol, which is set when Node first loads its HTTP client.
  const globals = /** @type {any} */ (globalThis);
  const dispatcher = Symbol.for("undici.globalDispatcher.1");
  const fetch = globalThis.fetch;
  let prepared = false;
  globalThis.fetch = (input, init) => {
    if (!prepared) {
      prepared = true;
      new Headers();
      const Agent = globals[dispatcher]?.constructor;
      // Any other kind already uses the proxy.
      if (Agent?.name === "Agent") {
        globals[dispatcher] = new Agent({
          connect: (/** @type {URL} */ { hostname, port, protocol }, /** @type {any} */ done) =>
            protocol === "https:" ? tunnel(hostname, port || 443, {}, done) : tunnel(hostname, port || 80, undefined, done),
        });
      }
    }
    return fetch(input, init);
  };
}

void main();
