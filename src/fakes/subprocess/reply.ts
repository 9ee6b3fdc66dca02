import { badArgument, checkFields, type FieldRule, oneOf } from "../../options/index.js";
import { DATA, SIGNAL } from "../../port-logic/subprocess.js";

/** A program that the code tried to start. */
export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  /** The absolute working directory. */
  readonly cwd: string;
  /** The variables that the call gave, without the parent's. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** What has been written to its input so far, as UTF-8. */
  readonly stdin: string;
  /** The virtual wall clock at the start, in epoch milliseconds. */
  readonly time: number;
}

/** What a scripted program does: it prints, runs for `duration`, and ends. `{}` is a silent success. */
export interface CommandResult {
  readonly stdout?: string | Uint8Array;
  readonly stderr?: string | Uint8Array;
  /** From 0 to 255. Default 0. */
  readonly exitCode?: number | null;
  /** The signal that ends it, in place of an exit code. */
  readonly signal?: NodeJS.Signals | null;
  /** Virtual milliseconds from printing to ending. With Infinity it runs until it is killed. Default 0. */
  readonly duration?: number;
  /** It cannot start: the program is missing (`ENOENT`), not executable (`EACCES`), or under a file (`ENOTDIR`). */
  readonly error?: "ENOENT" | "EACCES" | "ENOTDIR";
}

/** A scripted program's own side of its process. Once that has ended, its waits never finish. */
export interface Program {
  /** Its input as it comes, until the caller closes it. */
  readonly stdin: AsyncIterable<string>;
  readonly stdout: { write(data: string | Uint8Array): void };
  readonly stderr: { write(data: string | Uint8Array): void };
  /** Waits on the virtual clock. */
  sleep(ms: number): Promise<void>;
  /** Catches a signal, which then no longer ends the process. SIGKILL cannot be caught. */
  on(signal: NodeJS.Signals, listener: () => unknown): void;
  /** Ends the process now. */
  exit(exitCode?: number): void;
}

/** Plays a program. The process ends as the result says; with no result, it exits with 0. */
export type CommandHandler = (
  command: Command,
  program: Program,
) => CommandResult | void | Promise<CommandResult | void>;

/** One answer to a command. */
export type CommandReply = CommandResult | CommandHandler;

const FIELDS: Record<keyof CommandResult, FieldRule> = {
  stdout: DATA,
  stderr: DATA,
  exitCode: [
    "a whole number from 0 to 255",
    (code) => code === null || (typeof code === "number" && (code & 255) === code),
  ],
  signal: [SIGNAL[0], (name) => name === null || SIGNAL[1](name)],
  duration: ["milliseconds from 0", (ms) => typeof ms === "number" && ms >= 0],
  error: oneOf("ENOENT", "EACCES", "ENOTDIR"),
};

/** Gives a copy of a result, or refuses one that no real process could have. */
export function checkResult(result: CommandResult): CommandResult {
  checkFields("A command's reply", result, FIELDS);
  if (result.signal && typeof result.exitCode === "number") {
    throw badArgument(
      "A command's reply has an exitCode and a signal. A process ends with one or the other.",
    );
  }
  if (result.error && Object.values(result).filter((field) => field !== undefined).length > 1) {
    throw badArgument(
      "A command's reply has an error and other fields. A program that cannot start does nothing else.",
    );
  }
  return { ...result };
}
