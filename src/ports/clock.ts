/** What `setTimeout` and `setInterval` give: Node's own type, so `+timer` is its id. */
export type Timer = NodeJS.Timeout;

/** Time. As in Node, a delay below 1 ms, or NaN, is 1 ms, fractions are cut, and ties fire in the order of making. */
export interface Clock {
  /** The wall clock, in epoch milliseconds. It can jump. */
  now(): number;
  /** Milliseconds from an arbitrary start. It never goes back, so use it for durations. */
  monotonic(): number;
  /**
   * Waits, for however long: 30 days is 30 days, and Infinity is until the signal aborts.
   * An abort rejects with an `AbortError` whose `cause` is the signal's reason.
   */
  sleep(ms: number, options?: { signal?: AbortSignal | undefined }): Promise<void>;
  /** A signal that aborts with a `TimeoutError` after `ms`. It does not keep the process alive. */
  timeout(ms: number): AbortSignal;
  /** Node's `setTimeout`, including its rule that a delay of 2^31 ms or more is 1 ms. */
  setTimeout<Args extends unknown[]>(callback: (...args: Args) => void, ms?: number, ...args: Args): Timer;
  clearTimeout(timer: Timer | number | string | undefined): void;
  /** Node's `setInterval`. */
  setInterval<Args extends unknown[]>(callback: (...args: Args) => void, ms?: number, ...args: Args): Timer;
  clearInterval(timer: Timer | number | string | undefined): void;
}
