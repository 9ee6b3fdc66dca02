import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { RunResult, RunSyncOptions, Subprocess } from "../ports/subprocess.js";
import { type Contract, defineContract } from "./contract.js";
import { argsOf, MISSING, subprocessPrograms } from "./subprocess-programs.js";
import { SPAWNING } from "./subprocess-spawn.js";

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

type Run = (command: string, args: readonly string[], options?: RunSyncOptions) => Promise<RunResult>;
type Cases<Subject> = Record<string, (subject: Subject) => Promise<void>>;

const success = (stdout: string): RunResult => ({ exitCode: 0, signal: null, stdout, stderr: "" });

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

  ...SPAWNING,
});
