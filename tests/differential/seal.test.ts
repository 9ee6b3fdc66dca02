// Nothing here can leave the machine, even with the seal broken: each name is under .invalid, and is
// looked up by a stand-in that gives the loopback address.
import { createSocket } from "node:dgram";
import dns from "node:dns";
import { EventEmitter, once } from "node:events";
import { get, request } from "node:http";
import { connect, type LookupFunction } from "node:net";
import tls from "node:tls";
import { promisify } from "node:util";
import { Client } from "pg";
import { sweepFaults } from "stillport/explore";
import { createFakePorts } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import { afterAll, beforeAll, beforeEach, test as plain } from "vitest";
import { type Loopback, serveHere } from "../support/servers.js";

const HOST = "api.example.invalid";
const { lookup: realLookup } = dns;
let server: Loopback;
let seen: string[];

const lookup = ((name, options, answer) => {
  if (name === HOST) seen.push("lookup");
  const done = typeof options === "function" ? (options as typeof answer) : answer;
  process.nextTick(() =>
    options.all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4),
  );
}) as LookupFunction;

beforeAll(async () => {
  server = await serveHere(
    (_request, response) => (seen.push("request"), response.setHeader("connection", "close").end()),
  );
  Object.assign(dns, { lookup });
});
afterAll(() => (server.close(), Object.assign(dns, { lookup: realLookup })));
beforeEach(() => void (seen = []));

const away = () => `http://${HOST}:${server.port}/users`;
const nodeGet = async (url: string) => (await once(get(url), "response"))[0].resume();

test.for(
  Object.entries({
    fetch: () => fetch(away()).catch((error: Error) => Promise.reject(error.cause)),
    "node:http": () => nodeGet(away()),
    TLS: () => once(tls.connect({ host: HOST, port: server.port }), "secureConnect"),
    net: () => once(connect(server.port, HOST).end("hello"), "close"),
    pg: () => new Client({ host: HOST, port: server.port }).connect(),
    UDP: () =>
      new Promise((_sent, reject) => createSocket("udp4").unref().send("x", server.port, HOST, reject)),
  }),
)(
  "%s is refused before any lookup, as a problem that names the host, the caller and the fix",
  async ([, reach], { journal }) => {
    await expect(reach()).rejects.toThrow(`A connection to ${HOST}:${server.port} was refused`);
    expect([seen, journal.takeProblems()]).toMatchObject([
      [],
      [{ kind: "real", message: expect.stringMatching(/seal\.test\.ts:\d+.*http\.fetch.*\{ real: true \}/) }],
    ]);
  },
);

// A name with an empty label is no DNS name, so the system turns it down without asking anyone.
test.for(Object.entries({ callback: promisify(realLookup), promise: dns.promises.lookup }))(
  "a lookup by %s of another machine's name is a problem, and one of this machine's is not",
  async ([, look], { journal }) => {
    await look("localhost");
    await expect(look("smtp..invalid")).rejects.toThrow("getaddrinfo");
    expect(journal.takeProblems()).toMatchObject([
      {
        kind: "real",
        message: expect.stringMatching(/^The name smtp..invalid was looked up.*seal\.test\.ts:\d+/),
      },
    ]);
  },
);

test.for(Object.entries({ fetch: (url: string) => fetch(url), "node:http": nodeGet }))(
  "a request by %s that goes round a route is not sent, and others are",
  async ([, send], { http, journal }) => {
    http.get(`${server.url}/users`, {});
    await expect(send(`${server.url}/users`)).rejects.toThrow(/fetch failed|went round/);
    expect([seen, journal.takeProblems()]).toMatchObject([
      [],
      [{ message: expect.stringContaining("went round the test's route") }],
    ]);
    await send(`${server.url}/other`);
    expect(seen).toEqual(["request"]);
  },
);

test("a proxy on this machine is no way out", async ({ journal }) => {
  const asking = request({ port: server.port, host: "127.0.0.1", path: away() }).end();
  await expect(once(asking, "response")).rejects.toThrow(`A connection to ${HOST}`);
  expect([seen, journal.takeProblems().length]).toEqual([[], 1]);
});

describe("the seal is off", () => {
  test("for a real client", async ({ journal }) => {
    await journal.record("client", { get: nodeGet }, { real: true }).get(away());
    expect(seen).toEqual(["lookup", "request"]);
  });

  test("for one piece of work", async ({ clock }) => {
    await clock.holdFor(() => fetch(away()));
    expect(seen).toEqual(["lookup", "request"]);
  });

  test.extend({ portOptions: { real: true } })("in a test on real things", async ({ clock }) => {
    await clock.run(() => fetch(away()));
    expect(seen).toEqual(["lookup", "request"]);
  });

  plain("in a test that is not Stillport's", async () => {
    await fetch(away());
    expect(seen).toEqual(["lookup", "request"]);
  });
});

describe("the seal is on", () => {
  test("in a test that names no fixture", async ({ task }) => {
    await fetch(away()).catch(() => {});
    expect(seen).toEqual([]);
    (task.context as unknown as { ports: ReturnType<typeof createFakePorts> }).ports.journal.takeProblems();
  });

  test("in a real client's callback into the program", async ({ journal }) => {
    const db = journal.record("db", { transaction: (work: () => unknown) => work() }, { real: true });
    await db.transaction(() => fetch(away()).catch(() => {}));
    expect([seen, journal.takeProblems().length]).toEqual([[], 1]);
  });

  test("in a real client's listener, and in a callback among its options", async ({ journal }) => {
    const reach = () => fetch(away()).catch(() => {});
    const consumer = Object.assign(new EventEmitter(), {
      run(this: EventEmitter, { each }: { each: () => unknown }) {
        return Promise.all([each(), ...this.rawListeners("message").map((listener) => listener())]);
      },
    });
    await journal.record("consumer", consumer, { real: true }).on("message", reach).run({ each: reach });
    expect([seen, journal.takeProblems().length]).toEqual([[], 2]);
  });

  test("in a server that a piece of real work left running", async ({ clock, journal, onTestFinished }) => {
    const own = await clock.holdFor(() =>
      serveHere((_request, response) => void fetch(away()).catch(() => response.end())),
    );
    onTestFinished(own.close);
    await fetch(own.url);
    expect([seen, journal.takeProblems().length]).toEqual([[], 1]);
  });

  plain("under a clock.run with no fixture", async () => {
    const { clock, journal } = createFakePorts();
    await clock.run(() => fetch(away()).catch(() => {}));
    expect([seen, journal.takeProblems().length]).toEqual([[], 1]);
  });

  plain("in an explorer's run", async () => {
    const sweep = sweepFaults(({ fs }) => ({
      act: () => fs.readdir("/").then(() => fetch(away()).catch(() => {})),
    }));
    await expect(sweep).rejects.toThrow(`A connection to ${HOST}`);
  });
});
