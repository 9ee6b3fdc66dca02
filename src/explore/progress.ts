import { startRealTimer } from "../engine/index.js";

const EVERY_MS = 3_000;

interface VitestWorker {
  readonly current?: { readonly concurrent?: boolean; readonly context?: { readonly signal?: AbortSignal } };
}

/**
 * The signal that Vitest aborts when the running test times out. Only its worker's state has that without
 * an import of Vitest; tests/tools/explore.test.ts pins it. Tests that run at once cannot be told apart.
 */
function testSignal(): AbortSignal | undefined {
  const test = (Reflect.get(globalThis, "__vitest_worker__") as VitestWorker | undefined)?.current;
  const signal = test?.concurrent ? undefined : test?.context?.signal;
  // The retry of a test that timed out may still have the old signal.
  return signal?.aborted ? undefined : signal;
}

/** What an exploration can say of itself while it is under way. */
export interface Status {
  /** How far it has come, in one line. */
  progress(): string;
  /** The failures so far, in full. Empty if there are none. */
  failures(): string;
  /** Prints a line. */
  show(line: string): void;
}

/** Shows how a long exploration is going, and adds that to the error of a test that times out. */
export class Progress {
  readonly #status: Status;
  readonly #signal: AbortSignal | undefined;
  readonly #everyMs: number;
  #cancel!: () => void;

  constructor(status: Status, signal: AbortSignal | undefined = testSignal(), everyMs: number = EVERY_MS) {
    this.#signal = signal;
    this.#everyMs = everyMs;
    this.#status = status;
    this.#signal?.addEventListener("abort", this.#explain);
    this.#showLater();
  }

  /** Throws once the test is over, so that no run reaches into the next test's database. */
  throwIfStopped(): void {
    this.#signal?.throwIfAborted();
  }

  stop(): void {
    this.#cancel();
    this.#signal?.removeEventListener("abort", this.#explain);
  }

  #showLater(): void {
    this.#cancel = startRealTimer(() => {
      this.#status.show(this.#status.progress());
      this.#showLater();
    }, this.#everyMs);
  }

  readonly #explain = (): void => {
    const reason: unknown = this.#signal!.reason;
    const advice = `${this.#status.progress()} Give the test a longer timeout, or narrow the exploration.`;
    if (!(reason instanceof Error)) return;
    const message = `${reason.message}\n\n${advice}\n\n${this.#status.failures()}`.trimEnd();
    Reflect.set(reason, "message", message);
  };
}
