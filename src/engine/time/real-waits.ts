import { showCaller } from "../text/call-site.js";
import { duration } from "../text/words.js";
import { blindSpots, type RealTimer } from "./async-resources.js";
import type { Activity, Sight } from "./real-work.js";

/** So many timers of a millisecond are only a yield, and take no virtual time. More in a row are a poll. */
const FREE_YIELDS = 50;

const TIMER_FIXES =
  "Use the clock port there (clock.sleep, clock.setTimeout, clock.timeout), or for code that you do not own, " +
  "turn on the bridge with stillport({ bridge: true }). If the timer is a real client's housekeeping, record that client with { real: true }.";

/** A real timer's place in virtual time. */
export interface PlacedTimer {
  readonly timer: RealTimer;
  readonly firesAt: number;
  readonly due: number;
}

/** Such as "a real timer of 5s, made at src/job.ts:3:9". */
export function showRealTimer({ ms, made, isInterval }: RealTimer): string {
  const sites = showCaller(made.stack);
  return `a real ${isInterval ? "interval" : "timer"} of ${duration(ms)}${sites && `, made at ${sites}`}`;
}

/** Puts real things in the order of virtual time, and decides when waiting for one has become a problem. */
export class RealWaits {
  readonly #budget: number;
  #placed = new Map<RealTimer, PlacedTimer>();
  /** For each thing that has gone silent: its count of events then, and the elapsed time up to which it is known not to answer. */
  readonly #silent = new WeakMap<object, { readonly events: number | undefined; readonly until: number }>();
  #spent = 0;
  #yields = 0;

  /** `budget` is `limits.realWaitMs`. */
  constructor(budget: number) {
    this.#budget = budget;
  }

  /** Gives a `run` or an `advance` the whole budget. */
  begin(): void {
    this.#spent = this.#yields = 0;
  }

  /** The real timer that is due first. A timer is placed when it is first seen, and time cannot have moved before that. */
  firstTimer({ timers }: Sight, elapsed: number): PlacedTimer | undefined {
    if (timers.length + this.#placed.size === 0) return undefined;
    let first: PlacedTimer | undefined;
    const before = this.#placed;
    this.#placed = new Map();
    for (const timer of timers) {
      let placed = before.get(timer);
      if (!placed || placed.firesAt !== timer.firesAt) {
        const isYield = timer.ms <= 1 && !timer.isInterval && this.#yields++ < FREE_YIELDS;
        placed = { timer, firesAt: timer.firesAt, due: elapsed + (isYield ? 0 : Math.trunc(timer.ms)) };
      }
      this.#placed.set(timer, placed);
      if (!first || placed.due < first.due) first = placed;
    }
    return first;
  }

  placeOf(timer: RealTimer): PlacedTimer | undefined {
    return this.#placed.get(timer);
  }

  spend(ms: number): void {
    this.#spent += ms;
  }

  /** Why the clock cannot wait for this timer, if it cannot. */
  refuseTimer(
    { timer, due }: PlacedTimer,
    elapsed: number,
    next: number,
    silentMs: number,
  ): string | undefined {
    // With nothing to overtake it, a long timer may only be a limit on something else that is to come.
    if (next === Infinity && silentMs < this.#budget) return undefined;
    if (timer.ms <= this.#budget && this.#spent + due - elapsed <= this.#budget) return undefined;
    return `The clock cannot pass ${showRealTimer(timer)}, and waiting for it would take more than ${duration(this.#budget)} of real time. ${TIMER_FIXES} To wait longer, raise \`limits.realWaitMs\`.`;
  }

  /** The words for a real timer that fired ahead of one that was due before it. */
  outOfOrder(fired: PlacedTimer, first: PlacedTimer): string {
    return `Virtual time moved between the making of two real timers, so they fired out of order: ${showRealTimer(fired.timer)}, came before ${showRealTimer(first.timer)}. ${TIMER_FIXES}`;
  }

  /** The words for a real timer that fired while time stood still, ahead of a virtual one. */
  early({ timer }: PlacedTimer, source: string): string {
    return `Time stood still for real work, so ${showRealTimer(timer)}, fired before a ${source} that was due earlier. ${TIMER_FIXES}`;
  }

  /** The words for a signal that is used again after its time. */
  stale(timer: RealTimer): string {
    return `A call was given a signal that should have aborted by now: virtual time has passed ${showRealTimer(timer)}. ${TIMER_FIXES}`;
  }

  /** What of `busy` keeps time from moving to `next`. Something that has gone silent does not, as far as the silence lasted. */
  holding(busy: readonly Activity[], next: number): readonly Activity[] {
    return busy.length === 0
      ? busy
      : busy.filter((activity) => !((this.#silenceOf(activity) ?? -1) >= next && next < Infinity));
  }

  /**
   * Judges things that may never end, after `silentMs` with no sign from them. Really waiting the budget
   * earns that much virtual time. Beyond it nothing can be known, which is said once for each.
   */
  judgeSilence(
    busy: readonly Activity[],
    silentMs: number,
    elapsed: number,
    next: number,
  ): string | undefined {
    if (next === Infinity || !busy.every(({ openEnded }) => openEnded)) return undefined;
    for (const activity of busy) {
      const { openEnded, events, name, isShared } = activity;
      const until =
        this.#silenceOf(activity) ?? (silentMs >= this.#budget ? elapsed + this.#budget : undefined);
      if (until === undefined) continue;
      this.#silent.set(openEnded!, { events, until: next <= until ? until : Infinity });
      if (next <= until || isShared) continue;
      return (
        `The clock waited ${duration(this.#budget)} of real time for ${name}, and cannot tell whether it is still at work. ` +
        "If it is, wrap the work in clock.holdFor(() => …), record its client with { real: true }, or raise `limits.realWaitMs`. " +
        "If it is meant to stay open, start it inside clock.holdFor, or unref it."
      );
    }
    return undefined;
  }

  /** Why time may not move at all on this runtime, if so. */
  refuseRuntime(): string | undefined {
    const unseen = blindSpots();
    if (unseen.length === 0) return undefined;
    const fix =
      "bun" in process.versions
        ? "Run Vitest on Node, as `bun run vitest` does, and not with `bun test` or `bun --bun`."
        : "Run the tests on a release of Node that Stillport supports.";
    return `The clock will not move on this runtime: it cannot see real work (${unseen.join(", ")}), so a deadline could pass while that is under way. ${fix}`;
  }

  #silenceOf({ openEnded, events }: Activity): number | undefined {
    const silence = openEnded && this.#silent.get(openEnded);
    return silence && silence.events === events ? silence.until : undefined;
  }
}
