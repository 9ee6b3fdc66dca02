import { startRealTimer, type VirtualTime } from "../engine/index.js";

/** How often a dead program's real calls are looked at, a millisecond apart, before they are forgotten. */
const LOOKS = 50;

/** Resolves when the real clock has moved on by at least `ms`. */
export function letRealTimePass(ms: number): Promise<void> {
  // A timer may fire up to a millisecond early by the wall clock.
  return new Promise((resolve) => startRealTimer(resolve, ms + 1));
}

/**
 * Ends the real calls of a program that is dead. A database rolls back the transactions of a process that
 * has gone, so their callbacks are failed. Otherwise their locks would outlive the run.
 */
export async function abandonRealCalls(time: VirtualTime): Promise<void> {
  const holds = [...time.holds];
  for (let look = 0; look < LOOKS && holds.some((hold) => time.holds.has(hold)); look++) {
    time.holds.failCallbacks(new Error("The process is gone."));
    await letRealTimePass(0);
  }
  // What is left waits for a port, which never answers the dead.
  for (const hold of holds) time.holds.delete(hold);
}
