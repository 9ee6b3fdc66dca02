/**
 * Puts the SDK's own retries on virtual time.
 *
 * The SDK decides whether to retry, and then reads the failure's headers to learn how long to wait
 * on a real timer. That one reader is told 0 ms; everybody else sees the true headers. Virtual time
 * stands still for the real timer, and the next attempt waits out the true delay on the clock.
 */
import { isDeepStrictEqual } from "node:util";
import { captureStack, startRealTimer, type VirtualTime } from "../../engine/index.js";
import { type ModelOptions, sdk, type Streamed } from "./sdk.js";

const FIRST_BACKOFF_MS = 2000;
const LONGEST_RETRY_AFTER_MS = 60_000;

type ResponseHeaders = Record<string, string> | undefined;

/** A retry that the SDK has decided on, and has not made yet. */
interface Expected {
  readonly prompt: ModelOptions["prompt"];
  /** How many retries it makes so far. */
  readonly retries: number;
  /** Frees the clock, and resolves when the retry is due. */
  arrive(): Promise<void> | undefined;
}

const waited = new WeakSet<VirtualTime>();

/** Whether a retry has waited on this clock. No call in the journal shows it. */
export const hasWaitedToRetry = (time: VirtualTime): boolean => waited.has(time);

function isReadForDelay(): boolean {
  return captureStack({}).stack!.includes("getRetryDelayInMs");
}

const abortError = (): DOMException => new DOMException("Delay was aborted", "AbortError");

/** The SDK's rule: what the headers ask for, within reason, or else a backoff that doubles. */
function retryDelay(headers: ResponseHeaders, retries: number, now: number): number {
  const backoff = FIRST_BACKOFF_MS * 2 ** retries;
  const { "retry-after-ms": ms = "", "retry-after": after = "" } = headers ?? {};
  const readings = [Number.parseFloat(ms), Number.parseFloat(after) * 1000, Date.parse(after) - now];
  const asked = readings.find((reading) => !Number.isNaN(reading)) ?? backoff;
  return Math.trunc(asked >= 0 && asked < Math.max(LONGEST_RETRY_AFTER_MS, backoff) ? asked : backoff);
}

/** The retries of one call, or of all the calls to one model, which it tells apart by their prompts. */
export class Retries {
  readonly #time: VirtualTime;
  #expected: Expected[] = [];
  #streamRetries = 0;

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  /** Sends one attempt: at once, or if it is a retry, when it is due. */
  async attempt<T>(options: ModelOptions, send: () => PromiseLike<T>): Promise<T> {
    const expected = this.#expected.find(({ prompt }) => isDeepStrictEqual(prompt, options.prompt));
    if (expected) await expected.arrive();
    try {
      return await send();
    } catch (error) {
      this.#watchError(error, options, expected?.retries ?? 0);
      throw error;
    }
  }

  /** For `streamRetries`, where the SDK reads the headers of the stream that broke. */
  watchStream(streamed: Streamed, options: ModelOptions): Streamed {
    const headers = Object.defineProperty({ ...streamed.response?.headers }, "retry-after-ms", {
      enumerable: true,
      get: () => {
        if (!isReadForDelay()) return undefined;
        this.#expect(options, FIRST_BACKOFF_MS * 2 ** this.#streamRetries++, 0);
        return "0";
      },
    });
    return { ...streamed, response: { headers } };
  }

  #watchError(error: unknown, options: ModelOptions, retries: number): void {
    if (!sdk().APICallError.isInstance(error) || !error.isRetryable) return;
    const headers = error.responseHeaders;
    Object.defineProperty(error, "responseHeaders", {
      get: () => {
        if (!isReadForDelay()) return headers;
        this.#expect(options, retryDelay(headers, retries, this.#time.now), retries + 1);
        return { "retry-after-ms": "0" };
      },
    });
  }

  #expect({ prompt, abortSignal: signal }: ModelOptions, ms: number, retries: number): void {
    const time = this.#time;
    const forget = (): void => void (this.#expected = this.#expected.filter((other) => other !== expected));
    // Made now, so that its place among other timers does not depend on real time.
    const due = ms > 0 ? time.sleep("ai's retry", ms, { signal, abortError }) : undefined;
    if (due) waited.add(time);
    let free!: () => void;
    const held = time.holdFor("ai's retry", new Promise<void>((resolve) => (free = resolve)));
    // A retry may never arrive. This timer is made after the SDK's, so it fires after it.
    queueMicrotask(() => startRealTimer(free, 1));
    (due ?? held).then(forget, forget);
    const expected: Expected = {
      prompt,
      retries,
      arrive() {
        forget();
        free();
        return due;
      },
    };
    this.#expected.push(expected);
  }
}
