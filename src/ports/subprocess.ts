/** Where a stream of the child leads: to the caller, to the parent's own stream, or nowhere. */
export type Stdio = "pipe" | "inherit" | "ignore";

/** The options of `runSync`, which `run` and `spawn` also take. */
export interface RunSyncOptions {
  /** The child's working directory. By default, the parent's. */
  readonly cwd?: string | URL | undefined;
  /** Variables to add to the parent's. One that is `undefined` is taken away. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** With false, the child gets `env` and none of the parent's variables. Default true. */
  readonly extendEnv?: boolean | undefined;
  /** All of the child's input. Without it `run` gives an empty input, and `spawn` leaves it open. */
  readonly stdin?: string | Uint8Array | undefined;
  /** For all three streams, or as `[stdin, stdout, stderr]`. Default "pipe". Output that is not piped reads as "". */
  readonly stdio?: Stdio | readonly (Stdio | null | undefined)[] | undefined;
  /** With true, an exit code other than 0, or a signal, fails the call with `ERR_CHILD_PROCESS_FAILED`. */
  readonly reject?: boolean | undefined;
  /** Milliseconds after which the child, with all that it started, is stopped and the call fails with `ETIMEDOUT`. 0 is no limit. */
  readonly timeout?: number | undefined;
  /** The most bytes of unread output, in both streams together. More fails the call. Default 256 MiB. */
  readonly maxBuffer?: number | undefined;
  /** How output becomes text. Default "utf8". For binary output use "latin1", which keeps every byte. */
  readonly encoding?: "utf8" | "latin1" | undefined;
}

/** The options of `run` and `spawn`. */
export interface RunOptions extends RunSyncOptions {
  /** Stops the child and all that it started, and fails the call with an `AbortError` whose `cause` is the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** What a timeout, an abort or too much output sends first. Default "SIGTERM". */
  readonly killSignal?: NodeJS.Signals | undefined;
  /** Milliseconds that the child then has to exit, before SIGKILL. Default 2,000. */
  readonly forceKillAfter?: number | undefined;
}

/** How a process ended. Exactly one of the two is null. */
export interface ExitStatus {
  /** From 0 to 255, or null if a signal ended the process. */
  readonly exitCode: number | null;
  /** The signal that ended the process, or null if it exited. */
  readonly signal: NodeJS.Signals | null;
}

/** How a process ended, and all that it printed. Nothing is trimmed. */
export interface RunResult extends ExitStatus {
  readonly stdout: string;
  readonly stderr: string;
}

/** A process that `spawn` started. */
export interface Child {
  /** Undefined if the program could not be started. */
  readonly pid: number | undefined;
  /**
   * The output as it comes, in pieces that need not be lines. It is kept until it is read, and a second
   * loop goes on where the first stopped. If the call fails, reading throws after the last piece.
   */
  readonly stdout: AsyncIterable<string>;
  /** The same for standard error. */
  readonly stderr: AsyncIterable<string>;
  readonly stdin: {
    /** Resolves when the pipe has taken the data. What a child never reads is dropped, as in a shell. */
    write(data: string | Uint8Array): Promise<void>;
    /** Closes the child's input. */
    end(): void;
  };
  /** Resolves when the process ends, with any code or signal. Rejects where `run` would. */
  readonly exited: Promise<ExitStatus>;
  /** Sends a signal, by default SIGTERM. Gives false if the process has already ended. 0 only asks that. */
  kill(signal?: NodeJS.Signals | number): boolean;
}

/** Other programs. Arguments reach a program exactly as given, and never pass through a shell. */
export interface Subprocess {
  /**
   * Runs a program to its end. It resolves on any exit code or signal, unless `reject` is set. It rejects if
   * the program cannot start (`ENOENT`, `EACCES`), and once a timeout, an abort or too much output has ended it.
   */
  run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult>;
  /** `run`, but blocking. It cannot wait for a child to tidy up, so a timeout sends SIGKILL. */
  runSync(command: string, args?: readonly string[], options?: RunSyncOptions): RunResult;
  /** Starts a program and gives it back at once, to read from, write to and kill. */
  spawn(command: string, args?: readonly string[], options?: RunOptions): Child;
}
