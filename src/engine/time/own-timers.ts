/** Real timers that are not the test's: the engine's own, and its runner's. */
import * as timers from "node:timers";

// Taken now, so that fake timers or a bridge installed later cannot stop the engine.
const { setImmediate, setTimeout, clearTimeout } = timers;
const { hrtime } = process;

let depth = 0;

/** Whether what is being started now is housekeeping, which no clock waits for. */
export const isHousekeeping = (): boolean => depth > 0;

/** Runs `start` so that no clock waits for the timers and jobs that it starts. */
export function housekeeping<T>(start: () => T): T {
  depth++;
  try {
    return start();
  } finally {
    depth--;
  }
}

/** Queues real immediates that do not count as work. */
export function queueImmediates(callback: () => void, count: number): void {
  depth++;
  for (let queued = 0; queued < count; queued++) setImmediate(callback);
  depth--;
}

/** Starts a real timer that does not count as work, and gives the function that cancels it. */
export function startRealTimer(callback: () => void, ms: number, keepsProcessAlive = true): () => void {
  const timer = housekeeping(() => setTimeout(callback, ms));
  if (!keepsProcessAlive) timer.unref();
  return () => clearTimeout(timer);
}

/** Real milliseconds from an arbitrary start. */
export function realNow(): number {
  const [seconds, nanoseconds] = hrtime();
  return seconds * 1000 + nanoseconds / 1e6;
}
