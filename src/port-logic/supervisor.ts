import type { Child, ExitStatus, RunResult } from "../ports/subprocess.js";
import { badArgument } from "../options/index.js";
import { abortError } from "./abort.js";
import { DATA, exitError, type Launch, overflowError, signalName, spawnError } from "./subprocess.js";
import { TextPipe } from "./text-pipe.js";

const DEFAULT_GRACE = 2000;
/** How long the pipes of a child that has exited may stay open. After that, another process is holding them. */
const DRAIN_MS = 100;
/** How often to look whether what a stopped child started has ended too. */
const POLL_MS = 20;

/** A process, real or scripted, with no policy of its own. */
export interface Process {
  readonly pid: number | undefined;
  kill(signal: NodeJS.Signals): void;
  /** Signals it and all that it has started. Gives whether any of the latter was there. */
  killAll?(signal: NodeJS.Signals | 0): boolean;
  write(data: string | Uint8Array): Promise<void>;
  endInput(): void;
  /** Stops listening to the pipes, so that `closed` follows whoever else holds them. */
  abandon?(): void;
}

/** What a process tells its supervisor, always after `Host.start` has returned. */
export interface ProcessEvents {
  /** Gives false to ask for no more of this stream until `resume` is called. */
  printed(stream: "stdout" | "stderr", bytes: Uint8Array, resume?: () => void): boolean;
  exited(status: ExitStatus): void;
  /** It has exited, and its pipes are closed. */
  closed(): void;
  /** It could not start. */
  failed(error: Error): void;
}

/** Where processes run. */
export interface Host {
  start(launch: Launch, events: ProcessEvents): Process;
  /** Starts a timer, and gives the function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** Sees one process to its end: its input and output, its time limit, its abort signal and its death. */
export class Supervisor {
  readonly #launch: Launch;
  readonly #host: Host;
  readonly #pipes: Record<"stdout" | "stderr", TextPipe>;
  readonly #cleanups: (() => void)[] = [];
  /** Undefined once it is over, so that a finished child holds little memory. */
  #process: Process | undefined;
  /** Settles when the process has exited, or, for `run` and for a failure, when its pipes have closed too. */
  readonly #exited: Promise<ExitStatus>;
  #resolve!: (status: ExitStatus) => void;
  #reject!: (error: Error) => void;
  #status: ExitStatus | undefined;
  /** Why the process is being stopped. */
  #reason: Error | undefined;
  /** It ended by itself, in a way that `reject` refuses. */
  #failure: Error | undefined;
  /** The grace of a stopped process is over. */
  #isForced = false;
  /** A stopped process has ended, and so has all that it started. */
  #isTreeOver = false;
  #isClosed = false;
  #hasOverflowed = false;
  #isInputOpen = true;

  constructor(launch: Launch, host: Host) {
    this.#launch = launch;
    this.#host = host;
    this.#pipes = { stdout: new TextPipe(launch.encoding), stderr: new TextPipe(launch.encoding) };
    this.#exited = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    // The streams report a failure too, so a caller need not await `exited`.
    this.#exited.catch(() => {});
    const { signal, stdin, timeout, method } = launch;
    if (signal?.aborted) {
      this.#finish(abortError(signal.reason));
      return;
    }
    this.#process = host.start(launch, {
      printed: (stream, bytes, resume) => this.#printed(stream, bytes, resume),
      exited: (status) => this.#onExit(status),
      closed: () => this.#onClose(),
      failed: (error) => this.#finish(error),
    });
    if (stdin !== undefined) void this.#write(stdin);
    if (stdin !== undefined || method !== "spawn" || launch.stdio[0] !== "pipe") this.#endInput();
    if (timeout > 0) this.#after(timeout, () => this.#onTimeout());
    if (!signal) return;
    const onAbort = (): void => this.#stop(abortError(signal.reason));
    signal.addEventListener("abort", onAbort);
    this.#cleanups.push(() => signal.removeEventListener("abort", onAbort));
  }

  /** What `run` gives. */
  async result(): Promise<RunResult> {
    return { ...(await this.#exited), ...this.#takeOutput() };
  }

  /** What `spawn` gives. */
  child(): Child {
    return {
      pid: this.#process?.pid,
      ...this.#pipes,
      stdin: { write: (data) => this.#write(data), end: () => this.#endInput() },
      exited: this.#exited,
      kill: (signal = "SIGTERM") => this.#kill(signal === 0 ? 0 : signalName(signal)),
    };
  }

  #write(data: string | Uint8Array): Promise<void> {
    if (!DATA[1](data)) throw badArgument("stdin.write takes a string or bytes.");
    if (!this.#isInputOpen) {
      throw Object.assign(new Error("write after end"), { code: "ERR_STREAM_WRITE_AFTER_END" });
    }
    // Bytes are copied, so that the caller may reuse them at once.
    return this.#process?.write(typeof data === "string" ? data : Buffer.from(data)) ?? Promise.resolve();
  }

  #endInput(): void {
    this.#isInputOpen = false;
    this.#process?.endInput();
  }

  #kill(signal: NodeJS.Signals | 0): boolean {
    if (this.#status || this.#process?.pid === undefined) return false;
    if (signal) this.#process.kill(signal);
    return true;
  }

  #printed(stream: "stdout" | "stderr", bytes: Uint8Array, resume: (() => void) | undefined): boolean {
    // Output that came after dropped output would read as if it followed on.
    if (this.#hasOverflowed) return true;
    const { stdout, stderr } = this.#pipes;
    const room = this.#launch.maxBuffer - stdout.unread - stderr.unread;
    if (bytes.length > room) {
      this.#hasOverflowed = true;
      this.#stop(overflowError(this.#launch.command));
    }
    return this.#pipes[stream].write(bytes.subarray(0, room), resume);
  }

  #onTimeout(): void {
    const stop = (): void => this.#stop(spawnError("ETIMEDOUT", this.#launch));
    // A child that has exited is in time, unless something else keeps its pipes open.
    if (this.#status) this.#after(DRAIN_MS, stop);
    else stop();
  }

  #stop(reason: Error): void {
    if (this.#reason) return;
    this.#reason = reason;
    const { killSignal = "SIGTERM", forceKillAfter = DEFAULT_GRACE } = this.#launch;
    this.#killAll(killSignal);
    this.#after(forceKillAfter, () => {
      this.#isForced = true;
      this.#killAll("SIGKILL");
    });
    if (this.#status) this.#awaitDescendants();
  }

  #killAll(signal: NodeJS.Signals): void {
    if (this.#process?.killAll) this.#process.killAll(signal);
    else this.#kill(signal);
  }

  /** Once a stopped child has exited: waits for what it started, and then briefly for its pipes. */
  #awaitDescendants(): void {
    if (this.#process?.killAll?.(this.#isForced ? "SIGKILL" : 0))
      return this.#after(POLL_MS, () => this.#awaitDescendants());
    this.#isTreeOver = true;
    if (this.#isClosed) this.#onClose();
    else this.#after(DRAIN_MS, () => this.#process?.abandon?.());
  }

  #onExit(status: ExitStatus): void {
    const { method, command, reject } = this.#launch;
    this.#status = status;
    if (this.#reason) return this.#awaitDescendants();
    if (reject && status.exitCode !== 0) this.#failure = exitError(command, status);
    if (method !== "spawn") return;
    if (this.#failure) this.#reject(this.#failure);
    else this.#resolve(status);
  }

  #onClose(): void {
    this.#isClosed = true;
    if (this.#reason && !this.#isTreeOver) return;
    const error = this.#reason ?? this.#failure;
    const output = error && this.#launch.method !== "spawn" ? this.#takeOutput() : undefined;
    this.#finish(error && Object.assign(error, this.#status, output));
  }

  #takeOutput(): Pick<RunResult, "stdout" | "stderr"> {
    return { stdout: this.#pipes.stdout.take(), stderr: this.#pipes.stderr.take() };
  }

  #after(ms: number, fire: () => void): void {
    this.#cleanups.push(this.#host.after(ms, fire));
  }

  #finish(error: Error | undefined): void {
    this.#process = undefined;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.#pipes.stdout.end(error);
    this.#pipes.stderr.end(error);
    if (error) this.#reject(error);
    else this.#resolve(this.#status!);
  }
}
