import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Child, RunResult, RunSyncOptions, Subprocess } from "../ports/subprocess.js";
import { type Contract, defineContract } from "./contract.js";
import { subprocessPrograms } from "./subprocess-programs.js";

export { subprocessPrograms };

/** The complete result of `run` and `runSync`. */
export const runResultSchema: z.ZodType<RunResult> = z
  .strictObject({
    exitCode: z.int().min(0).max(255).nullable(),
    signal: z.custom<NodeJS.Signals>((name) => /^SIG[A-Z\d]+$/.test(String(name))).nullable(),
    stdout: z.string(),
    stderr: z.string(),
  })
  .refine(
    ({ exitCode, signal }) => (exitCode === null) !== (signal === null),
    "one of exitCode and signal is null",
  );

/** A subprocess port, and what the cases need to know of its machine. */
export interface SubprocessSubject {
  readonly subprocess: Subprocess;
  /** The program that runs `subprocessPrograms`, such as `process.execPath`. */
  readonly node: string;
  /** The real path of a directory. For a fake, it is on the fake disk. */
  readonly directory: string;
}

type Name = keyof typeof subprocessPrograms;
type Run = (command: string, args: readonly string[], options?: RunSyncOptions) => Promise<RunResult>;
type Cases<Subject> = Record<string, (subject: Subject) => Promise<void>>;

/** A path, because a search of PATH gives EACCES if one of its directories cannot be read. */
const MISSING = "/no/such/program";
const argsOf = (name: Name, ...args: string[]): string[] => ["-e", subprocessPrograms[name], "--", ...args];
const success = (stdout: string): RunResult => ({ exitCode: 0, signal: null, stdout, stderr: "" });

/** Reads until the output so far is as long as `expected`, and stops there. */
async function expectOutput(child: Child, expected: string): Promise<void> {
  let output = "";
  for await (const piece of child.stdout) if ((output += piece).length >= expected.length) break;
  assert.equal(output, expected);
}

/** The cases that `run` and `runSync` share. */
const RUNNING: Cases<SubprocessSubject & { run: Run; isSync: boolean }> = {
  "gives both streams and a non-zero exit code, though the input went unread": async ({ run, node }) => {
    const result = runResultSchema.parse(await run(node, argsOf("fail"), { stdin: "x".repeat(1_000_000) }));
    assert.deepEqual(result, { exitCode: 3, signal: null, stdout: "out\n", stderr: "err\n" });
  },

  "gives the signal that ended a program": async ({ run, node }) => {
    const result = runResultSchema.parse(await run(node, argsOf("die")));
    assert.deepEqual(result, { exitCode: null, signal: "SIGKILL", stdout: "", stderr: "" });
  },

  "fails with ENOENT for a missing program": async ({ run, isSync }) => {
    const syscall = `${isSync ? "spawnSync" : "spawn"} ${MISSING}`;
    await assert.rejects(run(MISSING, ["a"]), (error: Error) => {
      assert.deepEqual([error.name, error.message], ["Error", `${syscall} ENOENT`]);
      assert.deepEqual({ ...error }, { errno: -2, code: "ENOENT", syscall, path: MISSING, spawnargs: ["a"] });
      return true;
    });
  },

  "passes on arguments untouched by a shell, cwd and env": async ({ run, node, directory }) => {
    const args = ["a b", "", "$HOME", "`id`", "*", "; exit 9", "'\"\\", "é\n"];
    const { stdout } = await run(node, argsOf("report", ...args), {
      cwd: directory,
      env: { GREETING: "hi" },
    });
    assert.deepEqual(JSON.parse(stdout), { args, cwd: directory, greeting: "hi" });
  },

  "takes a file URL as cwd, and fails for a cwd that is missing": async ({ run, node, directory }) => {
    const { stdout } = await run(node, argsOf("report"), { cwd: pathToFileURL(directory) });
    assert.deepEqual(JSON.parse(stdout), { args: [], cwd: directory });
    await assert.rejects(run(node, argsOf("report"), { cwd: `${directory}/no/such` }), {
      code: "ENOENT",
      path: node,
    });
  },

  "gives no output from a stream that is not piped": async ({ run, node }) => {
    const failed = { exitCode: 3, signal: null, stdout: "", stderr: "" };
    assert.deepEqual(await run(node, argsOf("fail"), { stdio: "ignore" }), failed);
    assert.deepEqual(await run(node, argsOf("fail"), { stdio: [null, "ignore"] }), {
      ...failed,
      stderr: "err\n",
    });
    await assert.rejects(run(node, argsOf("copy"), { stdio: "ignore", stdin: "lost" }), TypeError);
  },

  "with reject, fails for an exit code or a signal, and keeps the result": async ({ run, node }) => {
    const [code, reject] = ["ERR_CHILD_PROCESS_FAILED", true];
    assert.deepEqual(await run(node, argsOf("copy"), { reject }), success(""));
    await assert.rejects(run(node, argsOf("die"), { reject }), { code, exitCode: null, signal: "SIGKILL" });
    const message = `${node} failed with exit code 3`;
    await assert.rejects(run(node, argsOf("fail"), { reject }), {
      code,
      message,
      exitCode: 3,
      stdout: "out\n",
      stderr: "err\n",
    });
  },

  "closes the input, with text, bytes or nothing in it": async ({ run, node }) => {
    assert.deepEqual(await run(node, argsOf("copy")), success(""));
    assert.deepEqual(
      await run(node, argsOf("copy"), { stdin: Buffer.from("\uFEFFé\r\n") }),
      success("\uFEFFé\r\n"),
    );
  },

  "gives megabytes of output whole, with no character split": async ({ run, node }) => {
    const stdin = "€".repeat(2_000_000);
    assert.ok((await run(node, argsOf("copy"), { stdin })).stdout === stdin, "the output was changed");
  },

  "keeps every byte as latin1": async ({ run, node }) => {
    assert.deepEqual(await run(node, argsOf("binary"), { encoding: "latin1" }), success("\x00\xFF\xC3"));
    assert.deepEqual(await run(node, argsOf("binary")), success("\x00\uFFFD\uFFFD"));
  },

  "fails when both streams together pass maxBuffer": async ({ run, node }) => {
    assert.equal((await run(node, argsOf("fail"), { maxBuffer: 8 })).exitCode, 3);
    await assert.rejects(run(node, argsOf("fail"), { maxBuffer: 7 }), {
      name: "RangeError",
      code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
    });
  },

  "fails with ETIMEDOUT once a timeout has ended the program": async ({ run, node, isSync }) => {
    await assert.rejects(run(node, argsOf("serve"), { timeout: 50.5 }), {
      message: `${isSync ? "spawnSync" : "spawn"} ${node} ETIMEDOUT`,
      code: "ETIMEDOUT",
      exitCode: null,
      signal: isSync ? "SIGKILL" : "SIGTERM",
      stdout: /^(?:ready\n)?$/,
    });
  },

  "refuses a shell, and arguments that no program could be given": async ({ run, node }) => {
    const refusal = { name: "TypeError", code: "ERR_INVALID_ARG_VALUE" };
    await assert.rejects(run(node, [], { shell: true } as never), refusal);
    await assert.rejects(run(node, ["a\0b"]), refusal);
    await assert.rejects(run("", []), refusal);
  },
};

const runningCases = Object.entries(RUNNING).flatMap(
  ([name, check]): [string, Cases<SubprocessSubject>[string]][] => [
    [`run ${name}`, (subject) => check({ ...subject, run: subject.subprocess.run, isSync: false })],
    [
      `runSync ${name}`,
      (subject) =>
        check({ ...subject, run: async (...call) => subject.subprocess.runSync(...call), isSync: true }),
    ],
  ],
);

/** What every subprocess port does, on a POSIX system. Run a fake's cases under `clock.run`. */
export const subprocessContract: Contract<SubprocessSubject> = defineContract<SubprocessSubject>({
  ...Object.fromEntries(runningCases),

  "run fails with an AbortError, whenever its signal aborts": async ({ subprocess: { run }, node }) => {
    const controller = new AbortController();
    const expected = {
      name: "AbortError",
      code: "ABORT_ERR",
      message: "The operation was aborted",
      cause: "stop",
    };
    const running = run(node, argsOf("serve"), { signal: controller.signal });
    controller.abort("stop");
    await assert.rejects(running, expected);
    await assert.rejects(run(MISSING, [], { signal: controller.signal }), expected);
  },

  "spawn answers each write as it comes, and ends with its input": async ({
    subprocess: { spawn },
    node,
  }) => {
    const child = spawn(node, argsOf("relay"));
    assert.ok(child.pid! > 0);
    for (const line of ["one\n", "two\n"]) {
      await child.stdin.write(line);
      await expectOutput(child, line);
    }
    child.stdin.end();
    assert.throws(() => child.stdin.write("late"), { code: "ERR_STREAM_WRITE_AFTER_END" });
    assert.deepEqual(await child.exited, { exitCode: 0, signal: null });
  },

  "spawn keeps output until it is read": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("fail"));
    assert.deepEqual(await child.exited, { exitCode: 3, signal: null });
    await child.stdin.write("unheard");
    assert.deepEqual([await text(child.stdout), await text(child.stderr)], ["out\n", "err\n"]);
  },

  "spawn reports a missing program through exited and the streams": async ({ subprocess }) => {
    const child = subprocess.spawn(MISSING);
    assert.deepEqual([child.pid, child.kill()], [undefined, false]);
    await assert.rejects(text(child.stdout), { code: "ENOENT" });
    await assert.rejects(child.exited, { code: "ENOENT" });
  },

  "kill sends SIGTERM, and gives false once the child has ended": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("serve"));
    await expectOutput(child, "ready\n");
    assert.throws(() => child.kill("SIGNOPE" as never), { name: "TypeError", code: "ERR_UNKNOWN_SIGNAL" });
    assert.deepEqual([child.kill("SIGWINCH"), child.kill()], [true, true]);
    assert.deepEqual(await child.exited, { exitCode: null, signal: "SIGTERM" });
    assert.equal(child.kill(), false);
  },

  "kill(0) only asks whether the child is there, and a signal may be a number": async ({
    subprocess,
    node,
  }) => {
    const child = subprocess.spawn(node, argsOf("relay"));
    assert.equal(child.kill(0), true);
    await child.stdin.write("alive");
    await expectOutput(child, "alive");
    child.kill(9);
    assert.deepEqual([await child.exited, child.kill(0)], [{ exitCode: null, signal: "SIGKILL" }, false]);
  },

  "spawn closes an input that is not piped": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("relay"), { stdio: "ignore" });
    assert.throws(() => child.stdin.write("lost"), { code: "ERR_STREAM_WRITE_AFTER_END" });
    assert.deepEqual([await text(child.stdout), await child.exited], ["", { exitCode: 0, signal: null }]);
  },

  "with reject, spawn fails exited, and each stream after its last piece": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("fail"), { reject: true });
    await assert.rejects(child.exited, { code: "ERR_CHILD_PROCESS_FAILED", exitCode: 3 });
    await expectOutput(child, "out\n");
    await assert.rejects(text(child.stdout), { exitCode: 3 });
  },

  "a child can catch a signal, and tidy up": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("tidy"));
    await expectOutput(child, "ready\n");
    child.kill();
    assert.deepEqual(
      [await text(child.stdout), await child.exited],
      ["bye\n", { exitCode: 0, signal: null }],
    );
  },

  "an aborted child fails even if it exits with 0": async ({ subprocess, node }) => {
    const controller = new AbortController();
    const child = subprocess.spawn(node, argsOf("tidy"), {
      signal: controller.signal,
      forceKillAfter: 60_000,
    });
    await expectOutput(child, "ready\n");
    controller.abort();
    await assert.rejects(child.exited, { name: "AbortError", exitCode: 0, signal: null });
    await assert.rejects(text(child.stdout), { name: "AbortError" });
  },

  "an aborted child that ignores SIGTERM gets SIGKILL": async ({ subprocess, node }) => {
    const controller = new AbortController();
    const child = subprocess.spawn(node, argsOf("stubborn"), {
      signal: controller.signal,
      forceKillAfter: 20,
    });
    await expectOutput(child, "ready\n");
    controller.abort();
    await assert.rejects(child.exited, { name: "AbortError", exitCode: null, signal: "SIGKILL" });
  },

  "killSignal is what a timeout sends": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("serve"), { timeout: 20, killSignal: "SIGHUP" });
    await assert.rejects(child.exited, { code: "ETIMEDOUT", signal: "SIGHUP" });
  },
});
