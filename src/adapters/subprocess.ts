import type { ChildProcess, SpawnOptions } from "node:child_process";
import type { RunResult, Subprocess } from "../ports/subprocess.js";
import { offBridge } from "../port-logic/off-bridge.js";
import {
  type Launch,
  overflowError,
  spawnError,
  toLaunch,
  unlessRejected,
} from "../port-logic/subprocess.js";
import { type Host, type Process, type ProcessEvents, Supervisor } from "../port-logic/supervisor.js";
import { Descendants } from "./descendants.js";

const childProcess = (): typeof import("node:child_process") =>
  process.getBuiltinModule("node:child_process");

function surroundings(launch: Launch, { mark }: Descendants): Pick<SpawnOptions, "cwd" | "env" | "stdio"> {
  const { cwd, env, stdio, timeout, signal, extendEnv = true } = launch;
  const inherited = { ...process.env, ...((timeout > 0 || signal) && { [mark]: "1" }) };
  return { cwd, stdio: [...stdio], env: { ...(extendEnv && inherited), ...env } };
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
    const stream = child[name];
    stream?.on(
      "data",
      (bytes: Buffer) => events.printed(name, bytes, () => stream.resume()) || stream.pause(),
    );
  }
}

function start(launch: Launch, events: ProcessEvents): Process {
  const descendants = new Descendants();
  let child: ChildProcess | undefined;
  try {
    child = childProcess().spawn(launch.command, launch.args, surroundings(launch, descendants));
    watch(child, events);
  } catch (error) {
    // Node throws some failures to start, such as E2BIG, and emits others. Callers get all of them one way.
    const { code, syscall } = error as NodeJS.ErrnoException;
    process.nextTick(events.failed, syscall === "spawn" ? spawnError(code as "E2BIG", launch) : error);
  }
  return {
    pid: child?.pid,
    kill: (signal) => child?.kill(signal),
    killAll(signal) {
      if (child?.pid === undefined) return false;
      // They are found first, while the child still leads to them, and signalled last, so that it starts no more.
      descendants.find(child.exitCode === null && child.signalCode === null ? child.pid : undefined);
      child.kill(signal);
      return descendants.kill(signal);
    },
    write: (data) =>
      new Promise((resolve) => (child?.stdin ? child.stdin.write(data, () => resolve()) : resolve())),
    endInput: () => child?.stdin?.end(),
    abandon: () => child?.stdio.forEach((stream) => stream?.destroy()),
  };
}

const NODE: Host = {
  start,
  after(ms, fire) {
    let isCancelled = false;
    // After a busy spell, timers run before Node hears of exits. The immediate lets it hear first.
    const timer = offBridge(() => setTimeout(() => setImmediate(() => isCancelled || fire()), ms));
    return () => {
      isCancelled = true;
      clearTimeout(timer);
    };
  },
};

function runSync(launch: Launch): RunResult {
  const { command, args, stdin, timeout, maxBuffer, encoding } = launch;
  const descendants = new Descendants();
  // `spawnSync` sends one signal and then waits, so one that the child can ignore would block for ever.
  const options = {
    ...surroundings(launch, descendants),
    input: stdin,
    timeout,
    maxBuffer,
    killSignal: "SIGKILL" as const,
  };
  const { pid, status, signal, stdout, stderr, error } = childProcess().spawnSync(command, args, options);
  if (error && !pid) throw error;
  const result = {
    exitCode: status,
    signal,
    stdout: stdout?.toString(encoding) ?? "",
    stderr: stderr?.toString(encoding) ?? "",
  };
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (!error || code === "EPIPE") return unlessRejected(launch, result);
  descendants.find(undefined);
  descendants.kill("SIGKILL");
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
