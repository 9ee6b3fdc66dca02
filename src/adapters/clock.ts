import { setTimeout as sleepOnce } from "node:timers/promises";
import type { Clock } from "../ports/clock.js";

/** Node fires a longer timer at once, so a longer wait is made of several. */
const LONGEST_TIMER = 2 ** 31 - 1;

async function sleep(
  ms: number,
  options: { signal?: AbortSignal | undefined; ref?: boolean },
): Promise<void> {
  let left = ms >= 1 ? ms : 1;
  for (; left > LONGEST_TIMER; left -= LONGEST_TIMER) await sleepOnce(LONGEST_TIMER, undefined, options);
  await sleepOnce(left, undefined, options);
}

function timeout(ms: number): AbortSignal {
  if (!(ms > LONGEST_TIMER)) return AbortSignal.timeout(ms >= 1 ? Math.trunc(ms) : 1);
  const controller = new AbortController();
  void sleep(ms, { ref: false }).then(() =>
    controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError")),
  );
  return controller.signal;
}

/** The real clock. */
export function createSystemClock(): Clock {
  return {
    now: () => Date.now(),
    monotonic: () => performance.now(),
    sleep: (ms, options) => sleep(ms, { signal: options?.signal }),
    timeout,
    setTimeout: (callback, ms, ...args) => setTimeout(callback, ms, ...args),
    clearTimeout: (timer) => clearTimeout(timer),
    setInterval: (callback, ms, ...args) => setInterval(callback, ms, ...args),
    clearInterval: (timer) => clearInterval(timer),
  };
}
