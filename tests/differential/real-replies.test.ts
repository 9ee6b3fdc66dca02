import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { get, type RequestListener } from "node:http";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { MessageChannel, Worker } from "node:worker_threads";
import { describe, expect, test } from "stillport/vitest";
import { afterAll, beforeAll } from "vitest";
import { winners } from "../support/races.js";
import { bin, run } from "../support/run.js";
import { type Loopback, serveElsewhere, serveHere } from "../support/servers.js";

const slowBody: RequestListener = (_request, response) => {
  response.write("a");
  setTimeout(() => response.end("b"), 30);
};
const impatient = test.extend({ portOptions: { limits: { realWaitMs: 100 } } });

let elsewhere: Loopback, here: Loopback, lines: Loopback, older: Socket;
beforeAll(async () => {
  [elsewhere, here, lines] = await Promise.all([
    serveElsewhere(`http.createServer(${String(slowBody)})`),
    serveHere(slowBody),
    // It answers a question after a while, and nothing else.
    serveElsewhere(
      `net.createServer((socket) => socket.on("error", () => {}).on("data", (line) => line.includes("?") && setTimeout(() => socket.write("!"), 10)))`,
    ),
  ]);
  await once((older = connect(lines.port, "127.0.0.1")), "connect");
});
afterAll(() => [older.destroy(), ...[elsewhere, here, lines].map((server) => server.close())]);

const ask = (socket: Socket) => (socket.write("?"), once(socket, "data"));
const nodeGet = (url: string) => new Promise((resolve) => get(url, (response) => resolve(text(response))));

test.concurrent.for(
  Object.entries({
    "a slow body from another process": async () => (await fetch(elsewhere.url)).text(),
    "the same through node:http": () => nodeGet(elsewhere.url),
    "a child process": () => promisify(execFile)("sleep", ["0.01"]),
    "a child process and its input": (child = spawn("sleep", ["0.01"])) =>
      Promise.all([once(child, "close"), once(child.stdin, "close")]),
    "a worker that is held by a port": ({ port1, port2 } = new MessageChannel()) => {
      const program = "setTimeout(() => require('node:worker_threads').workerData.postMessage(1), 5)";
      new Worker(program, { eval: true, workerData: port2, transferList: [port2] }).unref();
      return once(port1, "message");
    },
    "a worker": () => once(new Worker("setTimeout(() => {}, 5)", { eval: true }), "exit"),
  }),
)("%s never loses to a virtual timeout", async ([, work], { clock }) => {
  expect([await winners(clock, work), clock.monotonic()]).toEqual([["work"], 0]);
});

test.for(
  Object.entries({
    "a slow body from a server that is older than the test": async () => (await fetch(here.url)).text(),
    "a reply on a socket that is older than the test": () => ask(older),
    "setTimeout(0)": () => new Promise((resolve) => setTimeout(resolve, 0)),
    "a first import() of a package": () => import("dataloader"),
    "a first import() of a source file": () => import("../support/snippets.js"),
  }),
)("%s never loses to a virtual timeout", async ([, work], { clock }) => {
  expect([await winners(clock, work), clock.monotonic()]).toEqual([["work"], 0]);
});

test("a request that starts before advance is answered before time moves", async ({ clock }) => {
  const answeredAt = nodeGet(elsewhere.url).then(clock.monotonic);
  await clock.advance(5000);
  expect(await answeredAt).toBe(0);
});

describe("a server of the test's own", () => {
  test("holds the clock while it works on real timers", async ({ clock, onTestFinished }) => {
    const server = await serveHere(slowBody);
    onTestFinished(server.close);
    const first = await clock.run(() => Promise.race([nodeGet(server.url), clock.sleep(1)]));
    expect([first, clock.monotonic()]).toEqual(["ab", 0]);
  });

  test("may sleep on the fake clock", async ({ clock, onTestFinished }) => {
    const server = await serveHere(
      (_request, response) => void clock.sleep(60_000).then(() => response.end("late")),
    );
    onTestFinished(server.close);
    expect(await clock.run(async () => (await fetch(server.url)).text())).toBe("late");
  });

  test("that never answers loses to a virtual timeout at once", async ({ clock, onTestFinished }) => {
    const server = await serveHere(() => {});
    onTestFinished(server.close);
    await expect(clock.run(() => fetch(server.url, { signal: clock.timeout(60_000) }))).rejects.toThrow(
      "timeout",
    );
  });
});

describe("what may never answer", () => {
  impatient("is a problem that names it, once", async ({ clock, journal }) => {
    older.write("no question");
    await expect(clock.advance(60_000)).rejects.toThrow(
      `The clock waited 100ms of real time for a reply from 127.0.0.1:${lines.port}, and cannot tell whether it is still at work.`,
    );
    await clock.advance(60_000);
    expect(journal.takeProblems()).toMatchObject([{ kind: "real" }]);
    await ask(older);
  });

  impatient("loses to a timeout that has passed in real time too", async ({ clock }) => {
    older.write("no question");
    await clock.run(() => clock.sleep(50));
    expect(clock.monotonic()).toBe(50);
    await ask(older);
  });

  impatient("is a child process that stays", async ({ clock, journal, onTestFinished }) => {
    const child = spawn("cat");
    onTestFinished(() => void child.kill());
    await expect(clock.advance(60_000)).rejects.toThrow("the child process cat");
    journal.takeProblems();
  });

  impatient("is no child that was given up or started as real work", async ({ clock, onTestFinished }) => {
    const children = [spawn("cat"), await clock.holdFor(() => spawn("cat"))];
    children[0]!.unref();
    onTestFinished(() => children.forEach((child) => child.kill()));
    await clock.advance(60_000);
    expect(clock.monotonic()).toBe(60_000);
  });
});

test("a write on a socket that was given up costs no wait", async ({ clock, onTestFinished }) => {
  const log = connect(lines.port, "127.0.0.1").unref();
  onTestFinished(() => void log.destroy());
  log.write("a line");
  await clock.advance(60_000);
  expect(clock.monotonic()).toBe(60_000);
});

test("a real timer that overtakes a virtual one while time stands still is a problem", async ({
  clock,
  journal,
}) => {
  clock.setTimeout(() => {}, 1);
  setTimeout(() => {}, 20);
  await expect(clock.run(() => fetch(elsewhere.url).then((response) => response.text()))).rejects.toThrow(
    "fired before a clock.setTimeout",
  );
  journal.takeProblems();
});

describe("a timer that follows a reply", () => {
  test("is a connection's idle timer if the socket's own callback starts it, to close that socket", async ({
    clock,
  }) => {
    const socket = older;
    const idle = new Promise<NodeJS.Timeout>((resolve) =>
      socket.once("data", () => resolve(setTimeout(() => socket.end(), 10_000))),
    );
    socket.write("?");
    await clock.advance(30 * 86_400_000);
    clearTimeout(await idle);
    expect(clock.monotonic()).toBe(30 * 86_400_000);
  });

  test("is the program's if the program starts it", async ({ clock, journal }) => {
    await ask(older);
    const timer = setInterval(() => older.write("?"), 10_000);
    await expect(clock.advance(60_000)).rejects.toThrow("cannot pass a real interval of 10s");
    clearInterval(timer);
    journal.takeProblems();
  });

  test("is the program's if it is a sleep", async ({ clock, journal }) => {
    let timer!: NodeJS.Timeout;
    await ask(older);
    void new Promise((resolve) => (timer = setTimeout(resolve, 10_000)));
    await expect(clock.advance(60_000)).rejects.toThrow("cannot pass a real timer of 10s");
    clearTimeout(timer);
    journal.takeProblems();
  });

  test("is the program's if it limits a call", async ({ clock, http, journal }) => {
    http.get("*", {});
    journal.on(http.fetch).delays(60_000);
    const controller = new AbortController();
    await ask(older);
    const timer = setTimeout(() => controller.abort(), 10_000);
    const fetching = http.fetch("https://a.test", controller).catch(() => {});
    await expect(clock.run(() => fetching)).rejects.toThrow("cannot pass a real timer of 10s");
    clearTimeout(timer);
    journal.takeProblems();
  });
});

test("on a runtime whose hooks see nothing, the clock refuses to move", async () => {
  const script = `
    const hooks = process.getBuiltinModule("node:async_hooks");
    hooks.createHook = () => ({ enable() {} });
    process.getBuiltinModule("node:module").syncBuiltinESMExports();
    Object.defineProperty(process.versions, "bun", { value: "1" });
    import("stillport/fakes").then(({ createFakePorts }) => createFakePorts().clock.advance(1)).catch((error) => console.log(error.message));`;
  expect((await run(bin("tsx"), ["-e", script])).output).toMatch(
    /^The clock will not move on this runtime: it cannot see real work \(setImmediate, setTimeout, fs.*`bun run vitest`/,
  );
});
