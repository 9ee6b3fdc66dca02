import type { Engine } from "./engine.js";
import { startRealTimer } from "../time/own-timers.js";
import { describeWaiting } from "./pending.js";

/** The latest engine that made a timer with nobody moving time. An earlier one's test is over. Nothing else may hold a stuck engine. */
let latest: Engine | undefined;
let isListening = false;

/**
 * Speaks up for a sleep that nobody moves time to, where no fixture is there to report it: when the
 * code has stood still for `limits.stuckMs`, or when the process has nothing left to do. It only
 * writes, because a sleep that is left pending on purpose must not be made to fail.
 */
export function watchForForgottenTime(engine: Engine): void {
  if (latest === engine) return;
  latest = engine;
  lookLater(new WeakRef(engine), engine.callsMade, engine.limits.stuckMs);
  if (!isListening) process.on("beforeExit", speak);
  isListening = true;
}

function lookLater(watched: WeakRef<Engine>, calls: number, ms: number): void {
  function look(): void {
    if (!latest || watched.deref() !== latest) return;
    const callsNow = latest.callsMade;
    if (callsNow === calls) speak();
    else lookLater(watched, callsNow, ms);
  }
  startRealTimer(look, ms, false);
}

function speak(): void {
  const engine = latest;
  latest = undefined;
  if (!engine || engine.isAttached || engine.time.isDriven || engine.time.timers.size === 0) return;
  if (engine.calls.every((call) => call.outcome)) return;
  process.stderr.write(`Stillport: code is waiting for the fake clock.\n${describeWaiting(engine)}\n`);
}
