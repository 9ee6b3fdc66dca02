import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, expectTypeOf, onTestFinished, test } from "vitest";
import type { TestProject } from "vitest/node";
import { type ServerOptions, serverSetup, startServer } from "../../src/harness/index.js";
import { bin, ROOT, succeed } from "../support/run.js";

const FIXTURES = join(ROOT, "tests/tools/harness/fixtures");

interface Report {
  pid: number;
  parent: number;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  requests: number;
}

async function start(mode: string, options: Partial<ServerOptions> = {}) {
  const args = ["server.mjs", ...mode.split(" ")];
  const server = await startServer({
    command: process.execPath,
    args,
    cwd: FIXTURES,
    mirror: false,
    ...options,
  });
  onTestFinished(server.stop);
  return server;
}

const failure = (...call: Parameters<typeof start>) =>
  start(...call).then(
    () => "It started.",
    (error: Error) => error.message,
  );

const ask = async (url: string) => (await (await fetch(url)).json()) as Report;

/** A zombie has ended, and only waits for a parent that may never ask. */
function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    return false;
  }
}

describe("starting", () => {
  test("a silent server gets the parent's environment, CI and a free port", async () => {
    const { url, port, output } = await start("silent");
    expect(await ask(url)).toMatchObject({
      env: { PATH: process.env.PATH, CI: "1", PORT: String(port) },
      cwd: FIXTURES,
    });
    expect([url, output()]).toEqual([`http://localhost:${port}`, ""]);
  });

  test("arguments and variables can be made from the address, and stay text", async () => {
    const { url, port } = await start("", {
      args: (address) => ["server.mjs", "silent", String(address.port), "a b; $HOME"],
      env: (address) => ({ BASE_URL: address.url, CI: undefined, HOME: "/elsewhere" }),
    });
    const { args, env } = await ask(url);
    expect(args).toEqual([String(port), "a b; $HOME"]);
    expect([env.BASE_URL, env.CI, env.HOME]).toEqual([url, undefined, "/elsewhere"]);
  });

  test("a slow server is waited for, whatever it prints", async () => {
    const { url } = await start("slow", { env: process.env });
    expect((await ask(url)).requests).toBeGreaterThan(3);
  });

  test.for([302, 404, 499])("status %i is ready", async (status) => {
    const { url } = await start(`status ${status}`);
    expect((await fetch(url, { redirect: "manual" })).status).toBe(status);
  });

  test("the path, method and predicate can be set", async () => {
    const bodies: string[] = [];
    const predicate = async (response: Response) => bodies.push(await response.text()) === 2;
    await start("health", { ready: { path: "/up?deep", method: "post", predicate } });
    expect(bodies.map((body) => body.replace(/ \d+$/, ""))).toEqual(["POST /up?deep", "POST /up?deep"]);
  });

  test("a timeout says when the predicate refused the answer", async () => {
    const message = await failure("health", { ready: { predicate: () => false }, timeoutMs: 3000 });
    expect(message).toMatch(/was status \d+, which the predicate did not accept\./);
  });

  test("a request that is never answered is made again", async () => {
    expect((await ask((await start("drops-first")).url)).requests).toBeGreaterThan(2);
  });

  test("a request that is held is not dropped", async () => {
    const answers: unknown[] = [];
    const predicate = async (response: Response) => answers.push(await response.json()) > 0;
    await start("answers-first-late", { ready: { predicate } });
    expect(answers).toHaveLength(1);
  });

  test("a body that never ends does not hold it up", async () => {
    const { url } = await start("endless");
    const response = await fetch(url);
    await response.body!.cancel();
    expect(response.status).toBe(200);
  });

  test("a flood of output is kept within a bound, in whole characters", async () => {
    const { output, stop } = await start("flood");
    await stop();
    expect([output().length, output().replaceAll("€", "")]).toEqual([1_000_000, "the end"]);
  });

  test("two at once have a port each, and stop apart", async () => {
    const [first, second] = await Promise.all([start("silent one"), start("silent two")]);
    expect((await ask(first.url)).args).toEqual(["one"]);
    await first.stop();
    expect((await ask(second.url)).args).toEqual(["two"]);
  });
});

describe("failing", () => {
  test("a crash fails at once, with the code, the end of each stream and the hint, and no secret", async () => {
    const options = { timeoutMs: 3_600_000, hint: "Run npm ci.", env: { API_TOKEN: "hunter22" } };
    expect(await failure("crash", options)).toBe(
      [
        `The server \`${process.execPath} server.mjs crash\` exited with code 3 before it was ready.`,
        `stdout (the last 1,500 characters):\n${"connecting with ***".padStart(1500, "x")}`,
        "stderr:\nCannot find module 'left-pad'",
        "Run npm ci.",
      ].join("\n\n"),
    );
  });

  test("a signal is named", async () => {
    expect(await failure("killed")).toContain("was ended by SIGKILL before it was ready");
  });

  test("a server that answers only 500 times out, and is stopped", async () => {
    const message = await failure("status 500", { timeoutMs: 8000 });
    expect(message).toMatch(/was not ready after 8000 ms. The last result of GET http:\S+ was status 500\./);
    const port = Number(/localhost:(\d+)/.exec(message)![1]);
    expect((await start("silent", { port })).port).toBe(port);
  });

  test("a server that never listens times out", async () => {
    const args = ["-e", "setInterval(() => {}, 1000)"];
    expect(await failure("", { args, timeoutMs: 2000 })).toContain("was ECONNREFUSED.");
  });

  test("what a failed wrapper left behind is stopped", async () => {
    const message = await failure("abandons");
    expect(message).toContain("exited with code 0");
    expect(isRunning(Number(/left (\d+)/.exec(message)![1]))).toBe(false);
  });

  test.for([
    [{ command: "no-such-program", env: { PATH: FIXTURES } }, "no such program (ENOENT)"],
    [{ cwd: join(FIXTURES, "missing") }, "missing, does not exist"],
    [{ command: join(FIXTURES, "server.mjs") }, "EACCES"],
    [{ timeout: 5 }, 'cannot have "timeout"'],
    [{ port: 70_000 }, '"port" must'],
    [{ ready: { path: "health" } }, '"path" must'],
    [{ args: "dev" }, '"args" must'],
    [{ env: () => ({ WORKERS: 2 }) }, '"WORKERS" must'],
  ] as const)("%o is explained", async ([options, words]) => {
    expect(await failure("silent", options as never)).toContain(words);
  });

  test("a port in use is refused, and its listener is left alone", async () => {
    let connections = 0;
    const listener = createServer(() => connections++).listen(0, "127.0.0.1");
    onTestFinished(() => void listener.close());
    await once(listener, "listening");
    const { port } = listener.address() as AddressInfo;
    expect(await failure("silent", { port })).toMatch(`Port ${port} is already in use`);
    expect([listener.listening, connections]).toEqual([true, 0]);
  });

  test("of two that ask for one port at once, the second is refused", async () => {
    const { port, stop } = await start("silent");
    await stop();
    expect(await Promise.all([failure("slow", { port }), failure("slow", { port })])).toEqual([
      "It started.",
      expect.stringContaining("already in use"),
    ]);
  });
});

describe("stopping", () => {
  test("a server has time to finish, and stop can be called again", async () => {
    const server = await start("graceful", { graceMs: 3_600_000 });
    await Promise.all([server.stop(), server[Symbol.asyncDispose]()]);
    expect(server.output()).toBe("saved");
  });

  test("a wrapper and its server that ignores SIGTERM are both gone after stop", async () => {
    const { url, stop } = await start("wrapper", { graceMs: 200 });
    const { pid, parent } = await ask(url);
    expect([pid, parent].map(isRunning)).toEqual([true, true]);
    await stop();
    expect([pid, parent].map(isRunning)).toEqual([false, false]);
  });

  test.for([
    ["is killed", (runner) => runner.kill("SIGKILL")],
    ["is killed with its whole group", (runner) => process.kill(-runner.pid!, "SIGKILL")],
    ["is interrupted", (runner) => runner.kill("SIGINT")],
    ["exits", (runner) => runner.send("exit")],
  ] satisfies [string, (runner: ReturnType<typeof fork>) => unknown][])(
    "both are gone when the runner %s, and their output was mirrored",
    async ([, end]) => {
      const runner = fork(join(FIXTURES, "runner.ts"), {
        execArgv: ["--import", "tsx"],
        detached: true,
        silent: true,
      });
      onTestFinished(() => void runner.kill("SIGKILL"));
      const [[url], [out], [err]] = await Promise.all([
        once(runner, "message"),
        once(runner.stdout!, "data"),
        once(runner.stderr!, "data"),
      ]);
      expect([String(out), String(err)]).toEqual(["stubborn out\n", "stubborn err\n"]);
      const { pid, parent } = await ask(url);
      end(runner);
      await expect.poll(() => [pid, parent].map(isRunning), { timeout: 60_000 }).toEqual([false, false]);
    },
  );
});

describe("serverSetup", () => {
  test("gives each server's URL to the tests, and stops them afterwards", async () => {
    const output = await succeed(bin("vitest"), ["run", "--reporter=verbose"], join(FIXTURES, "project"));
    const pids = Array.from(output.matchAll(/server pid (\d+)/g), ([, pid]) => Number(pid));
    expect(pids.map(isRunning)).toEqual([false, false]);
    expect(output).not.toContain("close timed out");
  });

  test("checks its options when it is made, and fits Vitest's project", () => {
    expect(() => serverSetup({ command: "" })).toThrow(`"command" must be`);
    expectTypeOf(serverSetup({ command: "node" })).toExtend<(project: TestProject) => unknown>();
  });
});
