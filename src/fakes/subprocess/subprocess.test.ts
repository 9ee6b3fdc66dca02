import { text } from "node:stream/consumers";
import { portOf } from "../../engine/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { anyArgs, type FakePorts, subprocessErrors } from "../index.js";

const START = Date.UTC(2030, 0, 1);
const KILLED = { exitCode: null, signal: "SIGKILL" };

describe("commands", () => {
  test("holds each command as plain data, with its directory resolved", async ({
    subprocess,
    env,
    fs,
    clock,
  }) => {
    fs.mkdirSync("/app/src", { recursive: true });
    subprocess.command([anyArgs], {});
    subprocess.runSync("ls");
    env.set({ cwd: "/app" });
    await clock.advance(5);
    await subprocess.run("wc", ["-l"], { cwd: "src", env: { LANG: "C" }, stdin: "a\n" });
    expect(subprocess.commands).toStrictEqual([
      { command: "ls", args: [], cwd: "/", env: {}, stdin: "", time: START },
      { command: "wc", args: ["-l"], cwd: "/app/src", env: { LANG: "C" }, stdin: "a\n", time: START + 5 },
    ]);
  });

  test("run reads everything at its call, and takes effect on a later turn", async ({ subprocess, env }) => {
    subprocess.command([anyArgs], {});
    const args = ["a"];
    const variables = Object.assign(Object.create({}), { A: "a" });
    const running = subprocess.run("ls", args, { env: variables });
    args[0] = variables.A = "changed";
    env.set({ cwd: "/changed" });
    expect(subprocess.commands).toEqual([]);
    await running;
    expect(subprocess.commands).toEqual([
      { command: "ls", args: ["a"], cwd: "/", env: { A: "a" }, stdin: "", time: START },
    ]);
  });

  test("a child's stdin grows while it runs, and a character may span writes", async ({ subprocess }) => {
    subprocess.command(["cat"], { duration: Infinity });
    const child = subprocess.spawn("cat");
    await child.stdin.write(Uint8Array.of(0xc3));
    await child.stdin.write(Uint8Array.of(0xa9));
    expect(subprocess.running).toEqual(subprocess.commands);
    child.kill();
    await child.exited;
    await child.stdin.write("unheard");
    expect([subprocess.commands[0]!.stdin, subprocess.running]).toEqual(["é", []]);
  });

  test("the timeline has one short line for each", async ({ subprocess, journal, clock }) => {
    subprocess.command(
      ["make", anyArgs],
      [
        { exitCode: 2, signal: null, duration: 1500 },
        { exitCode: null, signal: "SIGSEGV" },
        {},
        { error: "EACCES" },
      ],
    );
    await clock.run(() => subprocess.run("make", ["all", "swordfish"], { stdin: "hidden" }));
    subprocess.runSync("make", ["--api-key", "swordfish"]);
    subprocess.spawn("make");
    await expect(subprocess.spawn("make").exited).rejects.toThrow("spawn make EACCES");
    expect(journal.timeline().split("\n")).toEqual([
      '+0ms   subprocess.run("make", "all", "***") → exit 2 (took 1.5s)',
      '+1.5s  subprocess.runSync("make", "--api-key", "***") → SIGSEGV',
      '+1.5s  subprocess.spawn("make") → pid 1002',
      '+1.5s  subprocess.spawn("make") → not started',
    ]);
  });
});

describe("virtual time", () => {
  test("a timeout holds until its last millisecond, and keeps what was printed", async ({
    subprocess,
    clock,
  }) => {
    subprocess.command(["build"], { stdout: "so far", duration: 60_000 });
    const failure = subprocess.run("build", [], { timeout: 30_000 }).catch((error) => error);
    await clock.advance(29_999);
    expect(clock.pending).toEqual([
      { source: "subprocess.run's timeout", ms: 30_000, dueIn: 1 },
      { source: "subprocess.run", ms: 60_000, dueIn: 30_001 },
    ]);
    await clock.advance(1);
    expect(await failure).toMatchObject({ code: "ETIMEDOUT", signal: "SIGTERM", stdout: "so far" });
    expect(clock.pending).toEqual([]);
  });

  test("a child that ignores SIGTERM gets two more seconds", async ({ subprocess, clock }) => {
    subprocess.command(["build"], (_command, program) => {
      program.on("SIGTERM", () => {});
      return { duration: Infinity };
    });
    await expect(clock.run(() => subprocess.run("build", [], { timeout: 500 }))).rejects.toMatchObject(
      KILLED,
    );
    expect(clock.monotonic()).toBe(2500);
  });

  test("output is paced by the program's sleeps, and a kill stops the program", async ({
    subprocess,
    clock,
  }) => {
    let ticks = 0;
    subprocess.command(["tail"], async (_command, { stderr, sleep }) => {
      for (;;) {
        await sleep(1000);
        stderr.write(`tick ${++ticks}`);
      }
    });
    const child = subprocess.spawn("tail");
    const seen: unknown[] = [];
    clock.setTimeout(() => child.kill("SIGINT"), 2500);
    await clock.run(async () => {
      for await (const piece of child.stderr) seen.push([clock.monotonic(), piece]);
    });
    await clock.advance(10_000);
    expect(seen).toEqual([
      [1000, "tick 1"],
      [2000, "tick 2"],
    ]);
    expect([ticks, await child.exited]).toEqual([2, { exitCode: null, signal: "SIGINT" }]);
  });

  test("a program's sleep of 0 is 1 ms, so a loop cannot freeze time", async ({ subprocess, clock }) => {
    subprocess.command(["nap"], (_command, { sleep }) => sleep(0));
    await clock.run(() => subprocess.run("nap"));
    expect(clock.monotonic()).toBe(1);
  });

  test("runSync takes no time, and fails if its reply outlasts the timeout", ({ subprocess, clock }) => {
    subprocess.command(["build"], { stdout: "so far", duration: 500 });
    expect([
      subprocess.runSync("build").exitCode,
      subprocess.runSync("build", [], { timeout: 501 }).exitCode,
    ]).toEqual([0, 0]);
    expect(() => subprocess.runSync("build", [], { timeout: 500 })).toThrow(
      expect.objectContaining({ code: "ETIMEDOUT", stdout: "so far", ...KILLED }),
    );
    expect(clock.monotonic()).toBe(0);
  });
});

describe("under journal.on", () => {
  test("a delay makes the answer late, and the timeout cuts it short", async ({
    subprocess,
    journal,
    clock,
  }) => {
    subprocess.command(["job", "a"], {});
    journal.on(subprocess.run).delays(5000);
    await clock.run(() => subprocess.run("job", ["a"]));
    await expect(clock.run(() => subprocess.run("job", ["a"], { timeout: 1999.5 }))).rejects.toEqual(
      subprocessErrors.timedOut("job", ["a"]),
    );
    expect([clock.monotonic(), subprocess.commands.length, clock.pending]).toEqual([7000, 2, []]);
  });

  test("time at a hold counts against the timeout", async ({ subprocess, journal, clock }) => {
    subprocess.command(["job"], { duration: 600 });
    clock.setTimeout(journal.on(subprocess.run).holds().release, 600);
    await expect(clock.run(() => subprocess.run("job", [], { timeout: 1000 }))).rejects.toThrow("ETIMEDOUT");
    expect(clock.monotonic()).toBe(1000);
  });

  test("an abort ends a hold", async ({ subprocess, journal, clock }) => {
    journal.on(subprocess.run).holds();
    await expect(
      clock.run(() => subprocess.run("job", [], { signal: clock.timeout(10) })),
    ).rejects.toMatchObject({
      code: "ABORT_ERR",
      cause: { name: "TimeoutError" },
    });
  });
});

describe("faults", () => {
  function arm({ subprocess }: FakePorts, name: string) {
    subprocess.command(["job"], { stdout: "work" });
    const { engine, traits } = portOf(subprocess)!;
    engine.attach({
      gate: (call) => ({
        isAsync: false,
        pass: traits.faults!(call).find((fault) => fault.name === name)!.strike,
      }),
    });
  }

  test.for([
    { name: "killed", stdout: "", commands: 0 },
    { name: "killed-after-work", stdout: "work", commands: 3 },
  ])("$name strikes each method", async ({ name, stdout, commands }, { ports, subprocess }) => {
    arm(ports, name);
    const child = subprocess.spawn("job");
    const spawned = { ...(await child.exited), stdout: await text(child.stdout), stderr: "" };
    const expected = { ...KILLED, stdout, stderr: "" };
    expect([await subprocess.run("job"), subprocess.runSync("job"), spawned]).toEqual([
      expected,
      expected,
      expected,
    ]);
    expect(subprocess.commands).toHaveLength(commands);
  });

  test("a missing program is not killed, and leaves no unhandled rejection", async ({
    ports,
    subprocess,
  }) => {
    arm(ports, "killed-after-work");
    subprocess.command(["job"], { error: "ENOENT" });
    await expect(text(subprocess.spawn("job").stdout)).rejects.toEqual(subprocessErrors.notFound("job"));
    await expect(subprocess.run("job")).rejects.toEqual(subprocessErrors.notFound("job"));
  });
});

test("the named failures are complete", () => {
  const ended = { exitCode: null, signal: "SIGTERM", stdout: "", stderr: "" };
  const spawned = { syscall: "spawn job", path: "job", spawnargs: [] };
  const { notExecutable, timedOut, aborted, tooMuchOutput } = subprocessErrors;
  expect([notExecutable("job"), timedOut("job"), aborted(), tooMuchOutput("job")]).toMatchObject([
    { code: "EACCES", errno: -13, ...spawned },
    { code: "ETIMEDOUT", ...spawned, ...ended },
    { code: "ABORT_ERR", cause: { name: "AbortError" }, ...ended },
    { code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", ...ended },
  ]);
});

test.for<[unknown[], string]>([
  [
    [{ cwd: "/" }],
    'subprocess.run takes a program and a list of strings with no NUL, as in run("git", ["status"], options).',
  ],
  [[[1]], "takes a program and a list of strings"],
  [
    [[], { input: "a" }],
    'The options of subprocess.run cannot have "input". Use any of cwd, env, extendEnv, stdin, stdio,',
  ],
  [[[], { timeout: -1 }], '"timeout" must be milliseconds from 0 to 2^31 - 1.'],
  [[[], { timeout: 2 ** 31 }], '"timeout" must be'],
  [[[], { maxBuffer: 0 }], '"maxBuffer" must be a whole number of bytes from 1, or Infinity.'],
  [[[], { maxBuffer: 1.5 }], '"maxBuffer" must be'],
  [[[], { encoding: "buffer" }], '"encoding" must be "utf8" or "latin1".'],
  [[[], { signal: "SIGTERM" }], '"signal" must be an AbortSignal.'],
])("run refuses the arguments %j", async ([rest, message], { subprocess }) => {
  await expect(subprocess.run("job", ...(rest as []))).rejects.toThrow(message);
});

test("a command whose cwd is missing needs no script, and its script does not run", async ({
  subprocess,
  fs,
  journal,
}) => {
  await expect(subprocess.run("make", [], { cwd: "/repo" })).rejects.toThrow("spawn make ENOENT");
  subprocess.command(["make"], [{ stdout: "built" }]);
  expect(subprocess.spawn("make", [], { cwd: "/repo" }).pid).toBeUndefined();
  expect(journal.calls.filter(({ port }) => port === "fs")).toEqual([]);
  fs.mkdirSync("/repo");
  expect((await subprocess.run("make", [], { cwd: "/repo" })).stdout).toBe("built");
});

test.for(["killed", "killed-after-work"])(
  "with reject, the fault %s fails the call",
  async (name, { subprocess }) => {
    const call = { method: "run", args: ["make", [], { reject: true }] } as never;
    const fault = portOf(subprocess)!.traits.faults!(call).find((one) => one.name === name)!;
    const strike = async () =>
      fault.strike(async () => ({ exitCode: 0, signal: null, stdout: "", stderr: "" }), call);
    await expect(strike()).rejects.toMatchObject({ code: "ERR_CHILD_PROCESS_FAILED", signal: "SIGKILL" });
  },
);
