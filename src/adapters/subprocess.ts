import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { RunResult, Subprocess } from "../ports/subprocess.js";
import { type Launch, overflowError, toLaunch } from "../port-logic/subprocess.js";
import { type Host, type Process, type ProcessEvents, Supervisor } from "../port-logic/supervisor.js";

function surroundings({ cwd, env, extendEnv = true }: Launch): { cwd?: string; env: NodeJS.ProcessEnv } {
  return { cwd, env: { ...(extendEnv && process.env), ...env } };
}

function watch(child: ChildProcess, events: ProcessEvents): void {
  // Once a process has started, the only error is a signal that could not be sent, and its exit is still to come.
  child.on("error", (error) => child.pid === undefined && events.failed(error));
  // A child is free to exit without reading its input.
  child.stdin?.on("error", () => {});
  if (child.pid === undefined) return;
  child.on("exit", (exitCode, signal) => events.exited({ exitCode, signal }));
  child.on("close", () => events.closed());
  for (const name of ["stdout", "stderr"] as const) {
    const stream = child[name]!;
    stream.on(
      "data",
      (bytes: Buffer) => events.printed(name, bytes, () => stream.resume()) || stream.pause(),
    );
  }
}

function start(launch: Launch, events: ProcessEvents): Process {
  let child: ChildProcess | undefined;
  try {
    child = spawn(launch.command, launch.args, surroundings(launch));
    watch(child, events);
  } catch (error) {
    // Node throws some failures to start, such as E2BIG, and emits others. Callers get all of them one way.
    process.nextTick(events.failed, error);
  }
  return {
    pid: child?.pid,
    kill: (signal) => child?.kill(signal),
    write: (data) =>
      new Promise((resolve) => (child?.stdin ? child.stdin.write(data, () => resolve()) : resolve())),
    endInput: () => child?.stdin?.end(),
    abandon: () => child?.stdio.forEach((stream) => stream?.destroy()),
  };
}

const NODE: Host = {
  start,
  after(ms, fire) {
    const timer = setTimeout(fire, ms);
    return () => clearTimeout(timer);
  },
};

function runSync(launch: Launch): RunResult {
  const { command, args, stdin, timeout, maxBuffer, encoding } = launch;
  // `spawnSync` sends one signal and then waits, so one that the child can ignore would block for ever.
  const options = {
    ...surroundings(launch),
    input: stdin,
    timeout,
    maxBuffer,
    killSignal: "SIGKILL" as const,
  };
  const { pid, status, signal, stdout, stderr, error } = spawnSync(command, args, options);
  if (error && !pid) throw error;
  const result = {
    exitCode: status,
    signal,
    stdout: stdout.toString(encoding),
    stderr: stderr.toString(encoding),
  };
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (!error || code === "EPIPE") return result;
  throw Object.assign(code === "ENOBUFS" ? overflowError(command) : error, result);
}

/** Real child processes. */
export function createNodeSubprocess(): Subprocess {
  return {
    run: async (...call) => new Supervisor(toLaunch("run", ...call), NODE).result(),
    runSync: (...call) => runSync(toLaunch("runSync", ...call)),
    spawn: (...call) => new Supervisor(toLaunch("spawn", ...call), NODE).child(),
  };
}
