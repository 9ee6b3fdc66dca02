import type { Call, Fault } from "../../engine/index.js";
import type { Child, ExitStatus, RunOptions, RunResult } from "../../ports/subprocess.js";
import { abortError } from "../../port-logic/abort.js";
import {
  type Attempt,
  exitError,
  killedBy,
  overflowError,
  type SpawnError,
  spawnError,
  unlessRejected,
} from "../../port-logic/subprocess.js";

const KILLED = { exitCode: null, signal: "SIGKILL" } as const;

const attempt = (command: string, args: readonly string[]): Attempt => ({ method: "run", command, args });

/** The real failures of `run`, complete, for `journal.on(subprocess.run).rejects(…)`. */
export const subprocessErrors = {
  /** There is no such program, or no such `cwd`: `ENOENT`. */
  notFound: (command: string, args: readonly string[] = []): SpawnError =>
    spawnError("ENOENT", attempt(command, args)),
  /** The file is not executable: `EACCES`. */
  notExecutable: (command: string, args: readonly string[] = []): SpawnError =>
    spawnError("EACCES", attempt(command, args)),
  /** It outlasted `timeout`, and SIGTERM ended it: `ETIMEDOUT`. */
  timedOut: (command: string, args: readonly string[] = []): SpawnError & RunResult =>
    Object.assign(spawnError("ETIMEDOUT", attempt(command, args)), killedBy("SIGTERM")),
  /** Its `signal` aborted with `reason`, and SIGTERM ended it: `ABORT_ERR`. */
  aborted: (reason?: unknown): Error & { code: string } & RunResult =>
    Object.assign(abortError(AbortSignal.abort(reason).reason), killedBy("SIGTERM")),
  /** With `reject`, it exited with a code other than 0, or a signal ended it: `ERR_CHILD_PROCESS_FAILED`. */
  failed: (command: string, result: Partial<RunResult> = {}): Error & { code: string } & RunResult =>
    exitError(command, {
      exitCode: result.signal ? null : 1,
      signal: null,
      stdout: "",
      stderr: "",
      ...result,
    }),
  /** It printed more than `maxBuffer`, and SIGTERM ended it: `ERR_CHILD_PROCESS_STDIO_MAXBUFFER`. */
  tooMuchOutput: (command: string): RangeError & { code: string } & RunResult =>
    Object.assign(overflowError(command), killedBy("SIGTERM")),
};

function killed<Result extends ExitStatus>({ args }: Call, result: Result): Result {
  const reject = (args[2] as RunOptions | undefined)?.reject;
  return unlessRejected({ command: args[0] as string, reject }, { ...result, ...KILLED });
}

/** A process can always be killed from outside, as when memory runs short. `doomed` spawns one that does nothing else. */
export function killFaults(doomed: (call: Call) => Child): Fault[] {
  return [
    {
      name: "killed",
      description: "the process was killed before it did anything",
      strike: (_proceed, call) =>
        call.method === "spawn" ? doomed(call) : killed(call, killedBy("SIGKILL")),
    },
    {
      name: "killed-after-work",
      description: "the process was killed after it had done its work",
      strike(proceed, call) {
        const kill = (status: ExitStatus): ExitStatus => killed(call, status);
        const result = proceed();
        if (call.method !== "spawn")
          return result instanceof Promise ? result.then(kill) : kill(result as RunResult);
        const child = result as Child;
        const exited = child.exited.then(kill);
        exited.catch(() => {});
        return { ...child, exited };
      },
    },
  ];
}
