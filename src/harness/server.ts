import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { offBridge } from "../port-logic/off-bridge.js";
import { describeFailure, redactorFor } from "./failure.js";
import { capture, Tail } from "./output.js";
import { claimPort, releasePort } from "./port.js";
import { Probe } from "./probe.js";
import { ProcessGroup } from "./process-group.js";
import { type Address, checkOptions, launchAt, type ServerOptions } from "./server-options.js";

const OUTPUT_KEPT = 1_000_000;
/** A server that never became ready has little to save, and its failure should not wait. */
const FAILED_GRACE_MS = 250;
/** A process that left the group can hold the pipes open for ever. */
const DRAIN_MS = 500;

/** A server that is ready. `await using` stops it too. */
export interface RunningServer extends Address, AsyncDisposable {
  /** The last million characters of stdout and stderr, in order of arrival. */
  output(): string;
  /** Ends the server and all that it started, and waits for that. It is safe to call again. */
  stop(): Promise<void>;
}

function cannotStart(error: NodeJS.ErrnoException, { cwd }: ServerOptions): string {
  if (cwd && !existsSync(cwd)) return `could not be started: its directory, ${cwd}, does not exist`;
  return error.code === "ENOENT"
    ? "could not be started: no such program (ENOENT). `command` is a path or a name on PATH, and its arguments go in `args`"
    : `could not be started: ${error.message}`;
}

/** Resolves with words for what went wrong, or with nothing once the server is ready. */
async function untilReady(
  { leader }: ProcessGroup,
  url: string,
  options: ServerOptions,
): Promise<string | void> {
  const { ready, timeoutMs = 60_000 } = options;
  const probe = new Probe(url, ready);
  const over = new AbortController();
  try {
    return await Promise.race([
      probe.untilReady(over.signal),
      sleep(timeoutMs, undefined, over).then(
        () => `was not ready after ${timeoutMs} ms. The last result of ${probe.request} was ${probe.last}`,
      ),
      new Promise<string>((resolve) => {
        leader.on("error", (error) => resolve(cannotStart(error, options)));
        leader.once("exit", (code, signal) =>
          resolve(`${signal ? `was ended by ${signal}` : `exited with code ${code}`} before it was ready`),
        );
      }),
    ]);
  } finally {
    over.abort();
  }
}

async function startOn(port: number, options: ServerOptions): Promise<RunningServer> {
  const { command, cwd, hint, graceMs = 2000, mirror = true } = options;
  // By name, because some servers listen on 127.0.0.1 only and others on ::1 only.
  const url = `http://localhost:${port}`;
  const launch = launchAt(options, { port, url });
  const group = new ProcessGroup(command, launch.args, { cwd, env: launch.env });
  const { leader } = group;
  const [both, stdout, stderr] = [new Tail(OUTPUT_KEPT), new Tail(OUTPUT_KEPT), new Tail(OUTPUT_KEPT)];
  const { mask } = redactorFor({ command, ...launch });
  capture(leader.stdout, [both, stdout], mirror ? process.stdout : undefined, mask);
  capture(leader.stderr, [both, stderr], mirror ? process.stderr : undefined, mask);
  const closed = new Promise((resolve) => leader.once("close", resolve));

  async function end(grace: number): Promise<void> {
    await group.stop(grace);
    await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
    leader.stdout.destroy();
    leader.stderr.destroy();
  }

  const event = await untilReady(group, url, options);
  if (event) {
    await end(Math.min(graceMs, FAILED_GRACE_MS));
    throw new Error(
      describeFailure({ command, ...launch, event, stdout: stdout.text, stderr: stderr.text, hint }),
    );
  }
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopped ??= offBridge(() => end(graceMs)));
  return { url, port, output: () => both.text, stop, [Symbol.asyncDispose]: stop };
}

/**
 * Starts a real server on a free port, and resolves when it answers over HTTP. If it exits or is not ready
 * in time, it is stopped, and the error has the end of its output. On POSIX it cannot outlive this process.
 */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  checkOptions("startServer", options);
  // The server is real, so its probes and waits must be too.
  return offBridge(async () => {
    const port = await claimPort(options.port ?? 0);
    return startOn(port, options).finally(() => releasePort(port));
  });
}
