import type { Engine } from "./engine.js";
import { startRealTimer } from "./real-work.js";
import { describeWaiting } from "./report.js";

/** The latest engine that made a timer with nobody moving time. */
let latest: WeakRef<Engine> | undefined;
let isListening = false;

function warning(engine: Engine | undefined): string | undefined {
  if (!engine || engine.isAttended || engine.time.isDriven) return undefined;
  const isAwaited = engine.calls.some((call) => !call.outcome);
  return isAwaited && engine.time.timers.size > 0
    ? `Stillport: code is waiting for the fake clock.\n${describeWaiting(engine)}`
    : undefined;
}

/**
 * Speaks up for a sleep that nobody moves time to, where no fixture is there to report it: when a
 * test has stood still for `limits.stuckMs`, or when the process has nothing left to do. It only
 * writes, because a sleep that is left pending on purpose must not be made to fail.
 */
export function watchForForgottenTime(engine: Engine): void {
  if (latest?.deref() === engine) return;
  const watched = new WeakRef(engine);
  latest = watched;
  startRealTimer(() => speak(watched), engine.limits.stuckMs, false);
  if (!isListening) process.on("beforeExit", () => latest && speak(latest));
  isListening = true;
}

function speak(watched: WeakRef<Engine>): void {
  // A later test has made its own ports, so this one is not what anybody is waiting for.
  if (watched !== latest) return;
  latest = undefined;
  const text = warning(watched.deref());
  if (text) process.stderr.write(`${text}\n`);
}
