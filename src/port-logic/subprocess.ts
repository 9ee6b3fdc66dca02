import type { constants } from "node:os";
import type {
  ExitStatus,
  RunOptions,
  RunResult,
  RunSyncOptions,
  Stdio,
  Subprocess,
} from "../ports/subprocess.js";
import { badArgument, checkFields, FLAG, type FieldRule, isSystemText, VARIABLES } from "../options/index.js";
import { isBytes, tagOf } from "./realms.js";

const system = (): typeof constants => process.getBuiltinModule("node:os").constants;

const LONGEST_TIMER = 2 ** 31 - 1;
const DEFAULT_MAX_BUFFER = 256 * 2 ** 20;

export const SIGNAL: FieldRule = [
  'the name of a signal, such as "SIGTERM"',
  (name) => Object.hasOwn(system().signals, name as string),
];
export const DATA: FieldRule = ["a string or bytes", (data) => typeof data === "string" || isBytes(data)];
const DELAY: FieldRule = [
  "milliseconds from 0 to 2^31 - 1",
  (ms) => typeof ms === "number" && ms >= 0 && ms <= LONGEST_TIMER,
];

const isStdio = (value: unknown): boolean => value === "pipe" || value === "inherit" || value === "ignore";

const SYNC_OPTIONS: Record<keyof RunSyncOptions, FieldRule> = {
  cwd: [
    "a path or a file URL",
    (cwd) => isSystemText(cwd) || (tagOf(cwd) === "URL" && (cwd as URL).protocol === "file:"),
  ],
  env: VARIABLES,
  extendEnv: FLAG,
  stdin: DATA,
  stdio: [
    '"pipe", "inherit" or "ignore", or a list of those for stdin, stdout and stderr',
    (stdio) =>
      isStdio(stdio) ||
      (Array.isArray(stdio) && stdio.length <= 3 && stdio.every((one) => isStdio(one ?? "pipe"))),
  ],
  reject: FLAG,
  timeout: DELAY,
  maxBuffer: [
    "a whole number of bytes from 1, or Infinity",
    (size) => typeof size === "number" && size >= 1 && Math.trunc(size) === size,
  ],
  encoding: ['"utf8" or "latin1"', (name) => name === "utf8" || name === "latin1"],
};
const ASYNC_OPTIONS: Record<Exclude<keyof RunOptions, keyof RunSyncOptions>, FieldRule> = {
  signal: ["an AbortSignal", (signal) => tagOf(signal) === "AbortSignal"],
  killSignal: SIGNAL,
  forceKillAfter: DELAY,
};

/** A call whose arguments have been checked, with the defaults filled in. */
export interface Launch extends RunOptions {
  readonly method: keyof Subprocess;
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string | undefined;
  /** The call named a `cwd`. */
  readonly hasOwnCwd: boolean;
  readonly stdio: readonly [stdin: Stdio, stdout: Stdio, stderr: Stdio];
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
  checkFields(`The options of subprocess.${method}`, options, {
    ...SYNC_OPTIONS,
    ...(method !== "runSync" && ASYNC_OPTIONS),
  });
  const { timeout = 0, maxBuffer = DEFAULT_MAX_BUFFER, stdio: given = [], cwd: place } = options;
  const at = (fd: number): Stdio => (typeof given === "string" ? given : (given[fd] ?? "pipe"));
  if (options.stdin !== undefined && at(0) !== "pipe")
    throw badArgument(
      `subprocess.${method} cannot give \`stdin\` to a child whose input is "${at(0)}". Use stdio: ["pipe", …].`,
    );
  const cwd =
    typeof place === "object" ? process.getBuiltinModule("node:url").fileURLToPath(place.href) : place;
  const stdio = [at(0), at(1), at(2)] as const;
  return {
    ...options,
    method,
    command,
    args: [...args],
    // Node's `spawn` takes an empty `cwd` for none, and its `spawnSync` fails on one.
    cwd: cwd || undefined,
    hasOwnCwd: Boolean(cwd),
    stdio,
    timeout: Math.ceil(timeout),
    maxBuffer,
  };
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
  const fields = { errno: -system().errno[code], code, syscall, path: command, spawnargs: [...args] };
  return Object.assign(new Error(`${syscall} ${code}`), fields);
}

/** The error for more output than `maxBuffer`, with the class and code that Node's `execFile` uses. */
export function overflowError(command: string): RangeError & { code: string } {
  const message = `${command} printed more than maxBuffer allows, and was stopped. Raise maxBuffer, or use spawn and read both streams as they come.`;
  return Object.assign(new RangeError(message), { code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER" });
}

/** The error that `reject` gives. It names no argument and quotes no output, since those may hold secrets. */
export function exitError<Result extends ExitStatus>(
  command: string,
  result: Result,
): Error & { code: string } & Result {
  const how = result.signal ? `was killed with ${result.signal}` : `failed with exit code ${result.exitCode}`;
  return Object.assign(new Error(`${command} ${how}`), { code: "ERR_CHILD_PROCESS_FAILED" }, result);
}

/** Gives the result, or throws if it is a failure and the call asked for that. */
export function unlessRejected<Result extends ExitStatus>(
  { command, reject }: Pick<Launch, "command" | "reject">,
  result: Result,
): Result {
  if (reject && result.exitCode !== 0) throw exitError(command, result);
  return result;
}

/** The name of a signal that is given by name or by number. */
export function signalName(signal: NodeJS.Signals | number): NodeJS.Signals {
  const entry = Object.entries(system().signals).find((pair) => pair.includes(signal));
  if (entry) return entry[0] as NodeJS.Signals;
  throw Object.assign(new TypeError(`Unknown signal: ${signal}`), { code: "ERR_UNKNOWN_SIGNAL" });
}

/** The result of a process that a signal ended before it printed anything. */
export function killedBy(signal: NodeJS.Signals): RunResult {
  return { exitCode: null, signal, stdout: "", stderr: "" };
}
