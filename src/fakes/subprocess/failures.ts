import type { Call, Fault } from "../../engine/index.js";
import type { Child, RunResult } from "../../ports/subprocess.js";
import {
  abortError,
  type Attempt,
  killedBy,
  overflowError,
  type SpawnError,
  spawnError,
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
  /** It printed more than `maxBuffer`, and SIGTERM ended it: `ERR_CHILD_PROCESS_STDIO_MAXBUFFER`. */
  tooMuchOutput: (command: string): RangeError & { code: string } & RunResult =>
    Object.assign(overflowError(command), killedBy("SIGTERM")),
};

/** A process can always be killed from outside, as when memory runs short. `doomed` spawns one that does nothing else. */
export function killFaults(doomed: (call: Call) => Child): Fault[] {
  const killed = <T extends object>(result: T): T => ({ ...result, ...KILLED });
  return [
    {
      name: "killed",
      description: "the process was killed before it did anything",
      strike: (_proceed, call) => (call.method === "spawn" ? doomed(call) : killedBy("SIGKILL")),
    },
    {
      name: "killed-after-work",
      description: "the process was killed after it had done its work",
      strike(proceed, { method }) {
        const result = proceed();
        if (method !== "spawn")
          return result instanceof Promise ? result.then(killed) : killed(result as RunResult);
        const child = result as Child;
        const exited = child.exited.then(killed);
        exited.catch(() => {});
        return { ...child, exited };
      },
    },
  ];
}
