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
    "times out though a grandchild holds the pipes, after `%s`",
    async (ending) => {
      const { code, stdout } = await failureOf(
        run("sh", ["-c", `sleep 600 & echo $!; ${ending}`], { timeout: 1500 }),
      );
      expect([code, stdout]).toEqual(["ETIMEDOUT", expect.stringMatching(/^[1-9]\d*\n$/)]);
      process.kill(Number(stdout));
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
