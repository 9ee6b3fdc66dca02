import { constants } from "node:os";
import type { RunOptions, RunResult, RunSyncOptions, Subprocess } from "../ports/subprocess.js";
import { badArgument, checkFields, type FieldRule, isSystemText, VARIABLES } from "../options/index.js";

const LONGEST_TIMER = 2 ** 31 - 1;
const DEFAULT_MAX_BUFFER = 256 * 2 ** 20;

export const SIGNAL: FieldRule = [
  'the name of a signal, such as "SIGTERM"',
  (name) => Object.hasOwn(constants.signals, name as string),
];
export const DATA: FieldRule = [
  "a string or bytes",
  (data) => typeof data === "string" || data instanceof Uint8Array,
];
const DELAY: FieldRule = [
  "milliseconds from 0 to 2^31 - 1",
  (ms) => typeof ms === "number" && ms >= 0 && ms <= LONGEST_TIMER,
];

const SYNC_OPTIONS: Record<keyof RunSyncOptions, FieldRule> = {
  cwd: ["a path", isSystemText],
  env: VARIABLES,
  extendEnv: ["true or false", (flag) => typeof flag === "boolean"],
  stdin: DATA,
  timeout: DELAY,
  maxBuffer: [
    "a whole number of bytes from 1, or Infinity",
    (size) => typeof size === "number" && size >= 1 && Math.trunc(size) === size,
  ],
  encoding: ['"utf8" or "latin1"', (name) => name === "utf8" || name === "latin1"],
};
const OPTIONS: Record<keyof RunOptions, FieldRule> = {
  ...SYNC_OPTIONS,
  signal: ["an AbortSignal", (signal) => signal instanceof AbortSignal],
  killSignal: SIGNAL,
  forceKillAfter: DELAY,
};

/** A call whose arguments have been checked, with the defaults filled in. */
export interface Launch extends RunOptions {
  readonly method: keyof Subprocess;
  readonly command: string;
  readonly args: readonly string[];
  /** Whole milliseconds; 0 for none. */
  readonly timeout: number;
  readonly maxBuffer: number;
}

/** Checks the arguments of a call. No error shows an argument, since one may be a secret. */
export function toLaunch(
  method: keyof Subprocess,
  command: string,
  args: readonly string[] = [],
  options: RunOptions = {},
): Launch {
  if (!isSystemText(command) || command === "" || !Array.isArray(args) || ![...args].every(isSystemText)) {
    throw badArgument(
      `subprocess.${method} takes a program and a list of strings with no NUL, as in ${method}("git", ["status"], options).`,
    );
  }
  checkFields(`The options of subprocess.${method}`, options, method === "runSync" ? SYNC_OPTIONS : OPTIONS);
  const { timeout = 0, maxBuffer = DEFAULT_MAX_BUFFER } = options;
  return { ...options, method, command, args: [...args], timeout: Math.ceil(timeout), maxBuffer };
}

/** The call that an error is about. */
export type Attempt = Pick<Launch, "method" | "command" | "args">;

/** An error as Node gives it for a child process. */
export interface SpawnError extends Error {
  readonly errno: number;
  readonly code: string;
  readonly syscall: string;
  /** The program. */
  readonly path: string;
  readonly spawnargs: readonly string[];
}

export function spawnError(
  code: keyof typeof constants.errno,
  { method, command, args }: Attempt,
): SpawnError {
  const syscall = `${method === "runSync" ? "spawnSync" : "spawn"} ${command}`;
  const fields = { errno: -constants.errno[code], code, syscall, path: command, spawnargs: [...args] };
  return Object.assign(new Error(`${syscall} ${code}`), fields);
}

/** The error for more output than `maxBuffer`, with the class and code that Node's `execFile` uses. */
export function overflowError(command: string): RangeError & { code: string } {
  const message = `${command} printed more than maxBuffer allows, and was stopped. Raise maxBuffer, or use spawn and read both streams as they come.`;
  return Object.assign(new RangeError(message), { code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER" });
}

export function abortError(reason: unknown): Error & { code: string } {
  const error = new Error("The operation was aborted", { cause: reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

/** The result of a process that a signal ended before it printed anything. */
export function killedBy(signal: NodeJS.Signals): RunResult {
  return { exitCode: null, signal, stdout: "", stderr: "" };
}
