import type { Call, PortTraits, Redactor } from "../../engine/index.js";
import type { Child, RunOptions, RunResult } from "../../ports/subprocess.js";
import { abortError } from "../../port-logic/abort.js";
import { subprocessErrors } from "./failures.js";
import { showArgv } from "./argv.js";

function showValue(value: unknown, { method }: Call): string {
  const { pid, signal, exitCode } = Object(value) as Partial<Child & RunResult>;
  if (method === "spawn") return pid === undefined ? "not started" : `pid ${pid}`;
  return signal ?? `exit ${exitCode}`;
}

/** The traits that need none of the fake's state. A call's arguments may be anything: they are not checked yet. */
export function subprocessTraits(redactor: Redactor): PortTraits {
  return {
    isRemote: true,
    runsHandlers: true,
    timeoutHint: "{ timeout: ms }",
    delaysAnswer: true,
    callLimit: 110_000,
    abortError: (signal) => abortError(signal.reason),
    deadline({ args: [command, args, options] }) {
      const ms = (options as RunOptions | undefined)?.timeout ?? 0;
      if (!(ms > 0)) return undefined;
      return {
        ms: Math.ceil(ms),
        error: () => subprocessErrors.timedOut(command as string, args as string[]),
      };
    },
    showArgs: ({ args: [command, args] }) =>
      showArgv([command, ...(Array.isArray(args) ? args : [])].map(String), redactor).slice(1, -1),
    showValue,
  };
}
