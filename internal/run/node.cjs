// Every confined Node loads this file first.
"use strict";

/** @typedef {import("node:net").Socket} Socket */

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
      // Some libraries read the proxy variables themselves.
      const toProxy = options.host === proxy.hostname && String(options.port) === proxy.port;
      if (toProxy || options.socketPath || options.socket) return direct.call(this, options, done);
      tunnel(options.host, options.port, client === https ? options : undefined, done);
    };
    client.globalAgent = new client.Agent({ keepAlive: true });
  }

  // fetch takes its dispatcher from this symbol, which is set when Node first loads its HTTP client.
  const globals = /** @type {any} */ (globalThis);
  const dispatcher = Symbol.for("undici.globalDispatcher.1");
  const fetch = globalThis.fetch;
  if (!fetch) return;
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

useProxy();
