import "stillport/bridge";
import { once } from "node:events";
import http, { type IncomingMessage, type RequestListener, type RequestOptions } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { TLSSocket } from "node:tls";
import { gzipSync } from "node:zlib";
import { createNodePorts } from "stillport/adapters";
import { createFakePorts, type HttpHandler, httpErrors } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import { onTestFinished } from "vitest";

async function listen(listener: RequestListener) {
  const server = http.createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function send(url: string, options: RequestOptions = {}, body?: string) {
  const request = (url.startsWith("https") ? https : http).request(url, options).end(body);
  return (await once(request, "response"))[0] as IncomingMessage;
}

/** All that a client can see of one request. */
async function watch(url: string, options: RequestOptions, chunks: (string | Buffer)[]) {
  const events: string[] = [];
  const seen: Record<string, unknown> = { events };
  const request = http.request(url, { agent: new http.Agent({ keepAlive: true }), ...options });
  const closed = new Promise((done) => request.on("close", done));
  for (const name of ["socket", "continue", "response", "timeout"]) request.on(name, () => events.push(name));
  request.on("socket", (socket) => socket.on("connect", () => events.push("connect")));
  request.on("timeout", () => request.destroy());
  request.on("error", ({ code, message }: NodeJS.ErrnoException) => events.push(`${code} ${message}`));
  let read: Promise<unknown> | undefined;
  request.on("response", (response) => {
    const { statusCode, statusMessage, headers } = response;
    const { date: _date, ...rest } = headers;
    Object.assign(seen, { statusCode, statusMessage, headers: rest });
    read = buffer(response).catch(({ code, message }) => `${code} ${message}`);
  });
  for (const chunk of chunks) request.write(chunk);
  request.end();
  await closed;
  return { ...seen, body: await read };
}

const ZIPPED = gzipSync("hello");
const BIG = Buffer.alloc(300_000, 0xfe);
const echo: [RequestListener, HttpHandler] = [
  async (request, response) => {
    const body = (await buffer(request)).toString("hex");
    response.end(
      Buffer.from(
        JSON.stringify([request.method, request.url, Object.entries(request.headers).sort(), body]),
      ),
    );
  },
  async (request) => {
    const { pathname, search } = new URL(request.url);
    const body = Buffer.from(await request.arrayBuffer()).toString("hex");
    return {
      body: Buffer.from(JSON.stringify([request.method, pathname + search, [...request.headers], body])),
    };
  },
];
const fixed = (status: number, headers: Record<string, string | string[]>, body: Buffer): typeof echo => [
  (_request, response) => response.writeHead(status, { ...headers, "content-length": body.length }).end(body),
  () => ({ status, headers, body }),
];

const SCENES: Record<string, [...typeof echo, RequestOptions?, (string | Buffer)[]?]> = {
  "a GET has only the headers that Node sends": [...echo, { auth: "a:b", headers: { "X-Two": ["1", "2"] } }],
  "a chunked upload": [...echo, { method: "PUT" }, ["é", Buffer.from([0xff, 0])]],
  "100-continue": [...echo, { method: "POST", headers: { expect: "100-continue" } }, ["a"]],
  "a redirect is not followed": fixed(
    302,
    { location: "/next", "set-cookie": ["a=1", "b=2"] },
    Buffer.from("go"),
  ),
  "a coding is not undone": fixed(200, { "content-encoding": "gzip" }, ZIPPED),
  "a large body": fixed(200, {}, BIG),
  HEAD: [...fixed(200, {}, ZIPPED), { method: "HEAD" }],
  "a dropped connection": [(request) => request.socket.destroy(), () => Response.error()],
  "a body that is cut": [
    (_request, response) => response.write("a", () => response.destroy()),
    () => ({
      async *body() {
        yield Buffer.from("a");
        throw new Error("cut");
      },
    }),
  ],
  "a server that never answers": [() => {}, () => new Promise(() => {}), { timeout: 20 }],
  "an agent's timeout": [() => {}, () => new Promise(() => {}), { agent: new http.Agent({ timeout: 20 }) }],
};

test.for(Object.entries(SCENES))(
  "node:http, as with a real server: %s",
  async ([, scene], { clock, http: fake }) => {
    const [listener, handler, options = {}, chunks = []] = scene;
    const url = `${await clock.holdFor(() => listen(listener))}/a?b=%20`;
    const real = await clock.holdFor(() => watch(url, options, chunks));
    fake.all(url, handler);
    expect(await clock.run(() => watch(url, options, chunks))).toEqual(real);
    expect([fake.requests.length, clock.pending]).toEqual([1, []]);
  },
);

test("node:http, as with a real server: what a socket does", async ({ clock, http: fake }) => {
  const url = await clock.holdFor(() => listen((_request, response) => response.end("a")));
  async function follow(error?: Error) {
    const events: unknown[] = [];
    const request = http.get(url, { agent: false }).on("error", () => {});
    const [socket] = await once(request, "socket");
    for (const name of ["lookup", "connect", "ready", "secureConnect"])
      socket.on(name, () => events.push(name));
    await once(socket, "ready");
    for (const ms of [-1, Number.NaN])
      events.push(await (async () => socket.setTimeout(ms))().catch(({ code }) => code));
    events.push(socket.connecting, socket.remotePort, socket.remoteFamily, socket.encrypted);
    socket.destroy(error);
    return [events, await new Promise((done) => socket.on("close", done))];
  }
  const both = async () => [await follow(), await follow(new Error("cut"))];
  const real = await clock.holdFor(both);
  fake.all(`${url}/*`, { text: "a" });
  expect(await clock.run(both)).toEqual(real);
});

test("node:http, as with a real server: a socket's counts, and its agent's end", async ({
  clock,
  http: fake,
}) => {
  const url = await clock.holdFor(() => listen((_request, response) => response.write("a")));
  async function follow() {
    const agent = new http.Agent();
    const response = await send(url, { agent });
    const { bytesWritten, bytesRead, pending } = response.socket;
    agent.destroy();
    const ending = await text(response).catch(({ code }) => code);
    return [bytesWritten, bytesRead > 0, pending, ending, Object.keys(agent.sockets)];
  }
  const real = await clock.holdFor(follow);
  fake.all(`${url}/*`, { text: "a", stalls: true });
  expect(await clock.run(follow)).toEqual(real);
});

describe("node:https", () => {
  test("has a socket that was looked up, and is secure", async ({ http: fake }) => {
    fake.get("https://api.test/", {});
    const socket = (await send("https://api.test/")).socket as TLSSocket;
    expect(socket).toMatchObject({ remoteAddress: "192.0.2.1", remotePort: 443, servername: "api.test" });
    expect([socket.authorized, socket.getProtocol(), socket.alpnProtocol]).toEqual([true, "TLSv1.3", false]);
  });

  test.for([
    ["connectTimeout", "connect"],
    ["headersTimeout", "read"],
  ] as const)("gets %s from the system call %s", async ([name, syscall], { http: fake, journal }) => {
    journal.on(fake.fetch).rejects(httpErrors[name]());
    await expect(send("https://api.test/")).rejects.toMatchObject({
      syscall,
      message: `${syscall} ETIMEDOUT`,
    });
  });

  test("gets a scripted error of any other kind as it is", async ({ http: fake, journal }) => {
    const error = new RangeError("odd");
    journal.on(fake.fetch).rejects(error);
    await expect(send("https://api.test/")).rejects.toBe(error);
  });

  test("is journaled, and matched like a fetch", async ({ http: fake }) => {
    fake.post("https://api.test/users", { json: { id: 1 } });
    expect(await text(await send("https://api.test/users", { method: "POST" }, '{"a":1}'))).toBe('{"id":1}');
    expect(fake).toHaveRequested([{ method: "POST", url: "https://api.test/users", json: { a: 1 } }]);
  });

  test("with no route is a problem", async ({ journal }) => {
    await expect(send("https://api.test/")).rejects.toThrow("No route for GET https://api.test/");
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });

  test.for([
    ["refused", "ECONNREFUSED"],
    ["unknownHost", "ENOTFOUND"],
    ["reset", "ECONNRESET"],
    ["dropped", "ECONNRESET"],
    ["connectTimeout", "ETIMEDOUT"],
  ] as const)("gets the failure %s as %s", async ([name, code], { http: fake, journal }) => {
    journal.on(fake.fetch).rejects(httpErrors[name]());
    await expect(send("https://api.test/")).rejects.toMatchObject({ name: "Error", code });
  });

  test("streams on virtual time, and each chunk puts off the idle timeout", async ({ clock, http: fake }) => {
    fake.get("https://api.test/", { events: [900, 900, 5000].map((after) => ({ data: "x", after })) });
    const times = await clock.run(async () => {
      const response = await send("https://api.test/", { timeout: 1000 });
      const seen: number[] = [];
      response.on("data", () => seen.push(clock.monotonic()));
      await once(response.socket, "timeout");
      response.destroy();
      return [...seen, clock.monotonic()];
    });
    await clock.advance(0);
    expect([times, clock.pending]).toEqual([[900, 1800, 2800], []]);
  });

  test("goes to its target, past a proxy", async ({ http: fake }) => {
    fake.get("http://api.test/a", { text: "direct" });
    expect(await text(await send("http://proxy.test:3128", { path: "http://api.test/a" }))).toBe("direct");
  });
});

describe("a loopback server", () => {
  test("is reached, by every client", async ({ clock, journal }) => {
    const url = await listen((_request, response) => response.end("real"));
    const texts = [fetch, createNodePorts().http.fetch].map(async (get) => (await get(url)).text());
    expect(await Promise.all([...texts, send(url).then(text)])).toEqual(["real", "real", "real"]);
    expect([journal.calls, clock.pending]).toEqual([[], []]);
  });

  test("gives way to a route", async ({ http: fake }) => {
    const url = await listen((_request, response) => response.end("real"));
    fake.get(`${url}/`, { text: "fake" });
    expect([await (await fetch(url)).text(), await text(await send(url))]).toEqual(["fake", "fake"]);
  });
});

test("fetch ignores a dispatcher, and leaves data: URLs to the platform", async ({ http: fake }) => {
  fake.get("https://api.test/", { text: "fake" });
  expect(await (await fetch("https://api.test/", { dispatcher: {} as never })).text()).toBe("fake");
  expect(await (await fetch("data:,plain")).text()).toBe("plain");
  expect(fake.fetch).toHaveBeenCalledTimes(1);
});

test("work that outlives its run stays on that run's fakes", async ({ http: own }) => {
  const { clock, http: fake } = createFakePorts();
  fake.get("https://api.test/", { text: "late" });
  const { late } = await clock.run(() => ({ late: sleep(0).then(() => fetch("https://api.test/")) }));
  expect([await (await late).text(), own.requests]).toEqual(["late", []]);
});
