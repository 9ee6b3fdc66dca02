import type { Child, ExitStatus, RunResult } from "../ports/subprocess.js";
import { badArgument } from "../options/index.js";
import { abortError, DATA, type Launch, overflowError, SIGNAL, spawnError } from "./subprocess.js";
import { TextPipe } from "./text-pipe.js";

const DEFAULT_GRACE = 2000;
/** How long the pipes of a stopped child may stay open. After that, a grandchild is holding them. */
const DRAIN_MS = 100;

/** A process, real or scripted, with no policy of its own. */
export interface Process {
  readonly pid: number | undefined;
  kill(signal: NodeJS.Signals): void;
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
    if (stdin !== undefined || method !== "spawn") this.#endInput();
    if (timeout > 0) this.#after(timeout, () => this.#stop(spawnError("ETIMEDOUT", launch)));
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
      kill: (signal = "SIGTERM") => {
        if (SIGNAL[1](signal)) return this.#kill(signal);
        throw Object.assign(new TypeError(`Unknown signal: ${signal}`), { code: "ERR_UNKNOWN_SIGNAL" });
      },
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

  #kill(signal: NodeJS.Signals): boolean {
    if (this.#status || this.#process?.pid === undefined) return false;
    this.#process.kill(signal);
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

  #stop(reason: Error): void {
    if (this.#reason) return;
    this.#reason = reason;
    const { killSignal = "SIGTERM", forceKillAfter = DEFAULT_GRACE } = this.#launch;
    if (this.#kill(killSignal)) this.#after(forceKillAfter, () => this.#kill("SIGKILL"));
    else this.#abandonSoon();
  }

  #abandonSoon(): void {
    this.#after(DRAIN_MS, () => this.#process?.abandon?.());
  }

  #onExit(status: ExitStatus): void {
    this.#status = status;
    if (this.#reason) this.#abandonSoon();
    else if (this.#launch.method === "spawn") this.#resolve(status);
  }

  #onClose(): void {
    const output = this.#reason && this.#launch.method !== "spawn" ? this.#takeOutput() : undefined;
    this.#finish(this.#reason && Object.assign(this.#reason, this.#status, output));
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
