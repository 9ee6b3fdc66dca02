import type { Clock, Timer } from "../ports/clock.js";
import { abortError } from "../port-logic/abort.js";
import { offBridge } from "../port-logic/off-bridge.js";

/** A longer timer fires at once, so a longer wait is made of several. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Calls `fire` after `ms`, however long. Gives the function that cancels it. */
function after(ms: number, fire: () => void, keepsAlive: boolean): () => void {
  let timer: Timer;
  function wait(left: number): void {
    const next = left > LONGEST_TIMER ? () => wait(left - LONGEST_TIMER) : fire;
    timer = offBridge(() => setTimeout(next, Math.min(left, LONGEST_TIMER)));
    // An edge runtime's timer is a number.
    if (!keepsAlive) timer.unref?.();
  }
  wait(ms >= 1 ? ms : 1);
  return () => clearTimeout(timer);
}

function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(abortError(signal.reason));
    function onAbort(): void {
      cancel();
      reject(abortError(signal!.reason));
    }
    function onTime(): void {
      signal?.removeEventListener("abort", onAbort);
      resolve();
    }
    signal?.addEventListener("abort", onAbort, { once: true });
    const cancel = after(ms, onTime, true);
  });
}

/** The timer holds the signal. Node 20's `AbortSignal.timeout` does not, so inside `AbortSignal.any` it is collected. */
function timeout(ms: number): AbortSignal {
  const controller = new AbortController();
  const abort = (): void =>
    controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
  if (ms !== Infinity) after(ms, abort, false);
  return controller.signal;
}

/** The real clock. */
export function createSystemClock(): Clock {
  return {
    now: () => offBridge(() => Date.now()),
    monotonic: () => offBridge(() => performance.now()),
    sleep: (ms, options) => sleep(ms, options?.signal),
    timeout,
    setTimeout: (callback, ms, ...args) => offBridge(() => setTimeout(callback, ms, ...args)),
    clearTimeout: (timer) => clearTimeout(timer),
    setInterval: (callback, ms, ...args) => offBridge(() => setInterval(callback, ms, ...args)),
    clearInterval: (timer) => clearInterval(timer),
  };
}
