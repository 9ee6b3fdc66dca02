import { callSite } from "../text/call-site.js";
import type { Engine } from "./engine.js";
import { count, duration } from "../text/words.js";
import { showCall } from "./show-call.js";
import type { Timer } from "../time/timer-queue.js";

const MOST_ITEMS = 5;

function list<T>(items: readonly T[], noun: string, showItem: (item: T) => string): string[] {
  const lines = items.slice(0, MOST_ITEMS).map((item) => `  ${showItem(item)}`);
  return items.length > MOST_ITEMS
    ? [...lines, `  and ${count(items.length - MOST_ITEMS, `more ${noun}`)}`]
    : lines;
}

/** Such as "clock.sleep(1000), due in 1s, made at src/job.ts:3:9". */
export function showTimer({ source, ms, due, origin }: Timer, elapsed: number): string {
  const site = callSite(origin?.stack);
  const when = due === Infinity ? "never due" : `due in ${duration(due - elapsed)}`;
  return `${source}(${ms}), ${when}${site ? `, made at ${site}` : ""}`;
}

/** The timers, calls and real work that are open. Empty if there are none. */
export function describePending(engine: Engine): string {
  const { time, held } = engine;
  const lines = [
    ...list(time.timers.sorted(), "timer", (timer) => showTimer(timer, time.elapsed)),
    ...list(
      engine.openCalls(),
      "call",
      (call) => `${showCall(call)}, ${held.has(call) ? "held until release()" : "in flight"}`,
    ),
    ...list(engine.waits(), "wait", String),
    ...list(time.describeReal(), "real thing", (words) => `${words}, which time waits for`),
    ...list([...time.holds], "hold", ({ label }) => `${label}, real work for which time stands still`),
  ];
  return lines.length > 0 ? ["Pending:", ...lines].join("\n") : "";
}

/** What is pending, and the remedy if that is a timer that time cannot reach. */
export function describeWaiting(engine: Engine): string {
  const { timers, holds, isDriven } = engine.time;
  const pending = describePending(engine);
  if (timers.size === 0) return pending;
  if (holds.size > 0)
    return `${pending}\nWork under clock.holdFor or { real: true } must not itself wait for the fake clock.`;
  if (isDriven) return pending;
  const remedy = "the work in `await clock.run(() => …)`, or call `await clock.advance(ms)`.";
  // Beside a wait of another kind, a timer may be only its deadline.
  return engine.waits().length > 0
    ? `${pending}\nIf the test waits for a timer, wrap ${remedy} If not, look at the rest of this list.`
    : `${pending}\nNobody is moving virtual time. Wrap ${remedy}`;
}
