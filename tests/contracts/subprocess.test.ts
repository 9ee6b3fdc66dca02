import { getEventListeners } from "node:events";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createNodeSubprocess } from "stillport/adapters";
import { subprocessContract, subprocessPrograms } from "stillport/contracts";
import { subprocessErrors } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";

const real = createNodeSubprocess();
const node = process.execPath;
const runners = [
  { method: "run", run: real.run },
  { method: "runSync", run: async (...call: Parameters<typeof real.runSync>) => real.runSync(...call) },
];

const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.unreachable(),
    (error) => ({ ...error, name: error.name, message: error.message, cause: error.cause }),
  );

/** A zombie is dead, though a container with no init may never reap it. */
const isAlive = (pid: string) =>
  existsSync(`/proc/${Number(pid)}`) &&
  /\) [^Z]/.test(real.runSync("cat", [`/proc/${Number(pid)}/stat`]).stdout);

describe("the contract", () => {
  test.for(subprocessContract)("$name", ({ run }, { tempDir }) =>
    run({ subprocess: real, node, directory: tempDir }),
  );
});

describe("beside the fake", () => {
  test("a command that prints to both streams and exits 3 gives the same result", async ({ subprocess }) => {
    const args = ["-c", "echo out; echo err >&2; exit 3"];
    subprocess.command(["sh", ...args], { stdout: "out\n", stderr: "err\n", exitCode: 3 });
    expect(await subprocess.run("sh", args)).toStrictEqual(await real.run("sh", args));
  });

  test("a missing program is a different failure, the same on both sides", async ({ subprocess }) => {
    subprocess.command(["/no/such/program", "a"], { error: "ENOENT" });
    expect(await failureOf(subprocess.run("/no/such/program", ["a"]))).toEqual(
      await failureOf(real.run("/no/such/program", ["a"])),
    );
  });

  test.for(["missing", "file", "file/below"])(
    "the cwd %s fails alike",
    async (name, { subprocess, fs, tempDir }) => {
      await writeFile(join(tempDir, "file"), "");
      fs.seed({ [join(tempDir, "file")]: "" });
      const options = { cwd: join(tempDir, name) };
      const failures = (port: typeof real) =>
        Promise.all(
          [port.run("sh", [], options), (async () => port.runSync("sh", [], options))()].map(failureOf),
        );
      expect(await failures(subprocess)).toEqual(await failures(real));
    },
  );

  test("a scripted command starts no process", async ({ subprocess, tempDir }) => {
    const path = join(tempDir, "touched");
    subprocess.command(["touch", path], {});
    await subprocess.run("touch", [path]);
    expect(existsSync(path)).toBe(false);
  });

  test("the named failures are the real ones", async ({ tempDir }) => {
    const file = join(tempDir, "plain");
    await writeFile(file, "");
    const controller = new AbortController();
    const pairs = [
      [real.run("/no/such/program"), subprocessErrors.notFound("/no/such/program")],
      [real.run("sh", [], { cwd: join(tempDir, "missing") }), subprocessErrors.notFound("sh")],
      [real.run("sh", ["-c", "exit 3"], { reject: true }), subprocessErrors.failed("sh", { exitCode: 3 })],
      [real.run(file, ["a"]), subprocessErrors.notExecutable(file, ["a"])],
      [real.run("sleep", ["60"], { timeout: 20 }), subprocessErrors.timedOut("sleep", ["60"])],
      [real.run("sleep", ["60"], { signal: controller.signal }), subprocessErrors.aborted("stop")],
    ] as const;
    controller.abort("stop");
    expect(await Promise.all(pairs.map(([call]) => failureOf(call)))).toEqual(
      await Promise.all(pairs.map(([, error]) => failureOf(Promise.reject(error)))),
    );
  });
});

describe.for(runners)("$method", ({ run }) => {
  test("adds env to the parent's variables, less those that are undefined", async () => {
    const script = "console.log(process.env.PATH, process.env.A, process.env.HOME)";
    const { stdout } = await run(node, ["-e", script], { env: { A: "a", HOME: undefined } });
    expect(stdout).toBe(`${process.env.PATH} a undefined\n`);
  });

  test("gives only env without extendEnv", async () => {
    expect((await run("/usr/bin/env", [], { env: { A: "a" }, extendEnv: false })).stdout).toBe("A=a\n");
  });

  test("takes a command with spaces for one program's name", async () => {
    await expect(run("/bin/echo hello")).rejects.toMatchObject({ code: "ENOENT" });
  });

  test("fails when the system refuses the arguments", async () => {
    await expect(run("true", ["x".repeat(3_000_000)])).rejects.toMatchObject({ code: "E2BIG" });
  });

  test("gives text as UTF-8 whatever the output's encoding", async () => {
    expect((await run("cat", [], { stdin: "é", encoding: "latin1" })).stdout).toBe("\xC3\xA9");
  });

  test("takes any positive maxBuffer", async () => {
    expect((await run("echo", ["a"], { maxBuffer: Infinity })).stdout).toBe("a\n");
  });

  test("stops a program that prints for ever", async () => {
    await expect(run("yes", [], { maxBuffer: 1_000_000 })).rejects.toThrow(
      "yes printed more than maxBuffer allows",
    );
  });

  test("ends a child that ignores SIGTERM at its timeout", async () => {
    await expect(
      run("sh", ["-c", "trap '' TERM; echo ready; exec sleep 600"], { timeout: 1500 }),
    ).rejects.toMatchObject({ code: "ETIMEDOUT", signal: "SIGKILL", stdout: "ready\n" });
  });

  test.for(["wait", "exit 0"])(
    "times out, and ends a grandchild that holds the pipes, after `%s`",
    async (ending) => {
      const { code, stdout } = await failureOf(
        run("sh", ["-c", `sleep 600 & echo $!; ${ending}`], { timeout: 1500 }),
      );
      expect([code, stdout]).toEqual(["ETIMEDOUT", expect.stringMatching(/^[1-9]\d*\n$/)]);
      await expect.poll(() => isAlive(stdout)).toBe(false);
    },
  );

  test("waits for what a grandchild prints after the child has exited", async () => {
    expect((await run("sh", ["-c", "(sleep 0.3; echo late) & echo early"])).stdout).toBe("early\nlate\n");
  });
});

describe("spawn", () => {
  test("exits while a grandchild holds the pipes", async () => {
    const child = real.spawn("sh", ["-c", "sleep 600 & echo $!"]);
    expect(await child.exited).toEqual({ exitCode: 0, signal: null });
    const { value } = await child.stdout[Symbol.asyncIterator]().next();
    expect(value).toMatch(/^[1-9]\d*\n$/);
    process.kill(Number(value));
    expect(await text(child.stdout)).toBe("");
  });

  test("makes a child wait for a slow reader, so output may pass maxBuffer", async () => {
    const child = real.spawn("head", ["-c", "20000000", "/dev/zero"], { maxBuffer: 4_000_000 });
    let size = 0;
    for await (const piece of child.stdout)
      size += (await real.run("sleep", ["0.05"]).then(() => piece)).length;
    expect([size, await child.exited]).toEqual([20_000_000, { exitCode: 0, signal: null }]);
  });

  test("does not block on a stream that nobody reads", async () => {
    const child = real.spawn("sh", ["-c", "head -c 5000000 /dev/zero >&2; echo done"]);
    expect(await text(child.stdout)).toBe("done\n");
  });

  test("leaves no listener on its signal, and no child after an abort", async () => {
    const controller = new AbortController();
    const child = real.spawn(node, ["-e", subprocessPrograms.serve], { signal: controller.signal });
    controller.abort();
    await expect(child.exited).rejects.toThrow("aborted");
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
    expect(() => process.kill(child.pid!, 0)).toThrow("ESRCH");
  });
});

describe("stopping", () => {
  /** Runs a script until it prints, aborts it, and gives what it printed first. */
  async function aborted(script: string, options = {}) {
    const controller = new AbortController();
    const child = real.spawn("sh", ["-c", script], { signal: controller.signal, ...options });
    const { value } = await child.stdout[Symbol.asyncIterator]().next();
    const wasAlive = isAlive(value);
    controller.abort();
    await expect(child.exited).rejects.toThrow("aborted");
    return { wasAlive, isAlive: isAlive(value), pid: Number(value) };
  }

  test.for([
    ["a grandchild's child", "sh -c 'sleep 600 & echo $!; wait' & wait", {}],
    ["an orphan that holds no pipe", "echo $(sleep 600 >/dev/null 2>&1 & echo $!); sleep 600", {}],
    ["a grandchild that inherits no variable", "/bin/sleep 600 & echo $!; wait", { extendEnv: false }],
    [
      "a grandchild that ignores SIGTERM",
      `sh -c 'trap "" TERM; echo $$; exec sleep 600' & wait`,
      { forceKillAfter: 50 },
    ],
  ] as const)("%s has ended when the call fails", async ([, script, options]) => {
    expect(await aborted(script, options)).toMatchObject({ wasAlive: true, isAlive: false });
  });

  test("a grandchild has time to tidy up, though the child ends at once", async ({ tempDir }) => {
    const script = `sh -c 'trap "sleep 0.3; echo bye; touch tidied; exit" TERM; echo $$; while :; do :; done' & wait`;
    await aborted(script, { cwd: tempDir, forceKillAfter: 60_000 });
    expect(existsSync(join(tempDir, "tidied"))).toBe(true);
  });

  test("another call's processes are left alone", async () => {
    const other = real.spawn("sleep", ["600"], { timeout: 600_000 });
    await aborted("echo $$; sleep 600");
    other.kill("SIGHUP");
    expect(await other.exited).toEqual({ exitCode: null, signal: "SIGHUP" });
  });

  test("a child that ended in time is no timeout, however late the event loop hears of it", async () => {
    const running = real.run("echo", ["done"], { timeout: 200 });
    real.runSync("sleep", ["0.6"]);
    expect(await running).toMatchObject({ exitCode: 0, stdout: "done\n" });
  });
});

test("inherited streams are the parent's own", async () => {
  const script = `import { createNodeSubprocess } from "./src/adapters/index.ts";
    const { stdout } = await createNodeSubprocess().run("cat", [], { stdio: "inherit" });
    console.log(JSON.stringify(stdout));`;
  const { stdout } = await real.run(node, ["--import", "tsx", "--input-type=module", "-e", script], {
    stdin: "typed\n",
  });
  expect(stdout).toBe('typed\n""\n');
});
