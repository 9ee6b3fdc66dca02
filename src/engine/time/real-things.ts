import type { ScopeHost } from "../../scope/index.js";
import { type RealTimer, timerListeners } from "./async-resources.js";
import type { Holds } from "./holds.js";
import type { TimeLimits } from "./limits.js";
import { type PlacedTimer, RealWaits, showRealTimer } from "./real-waits.js";
import { type Activity, RealWork } from "./real-work.js";
import { StallDetector } from "./stall-detector.js";
import { noteAbortableCall } from "./timer-purpose.js";
import type { TimerQueue } from "./timer-queue.js";
import type { Turns } from "./turns.js";

/** Real timers that are due this close together fire in either order in production too. */
const OUT_OF_ORDER_MS = 10;
/** Real work that is silent for this long beside an open transaction is taken to wait for its lock. */
const BLOCKED_MS = 500;

/** What real things read of a clock. */
export interface ClockState {
  readonly elapsed: number;
  readonly timers: TimerQueue;
  readonly turns: Turns;
  readonly holds: Holds;
}

/** What real things may do to a clock. */
export interface ClockControls {
  /** Moves time towards `elapsed`, short of any virtual timer or the end of an `advance`. Gives how far it moved. */
  moveTowards(elapsed: number): number;
  /** Ends every `run` and `advance` with a problem. */
  refuse(problem: string): void;
  /** Ends every `run` and `advance`, because the code is stuck. */
  giveUp(complaint: string): void;
}

/** Keeps one clock from overtaking real work and real timers. `next` is always the elapsed time that it wants to move to. */
export class RealThings {
  readonly #clock: ClockState;
  readonly #controls: ClockControls;
  readonly #work: RealWork;
  readonly #waits: RealWaits;
  readonly #stalls: StallDetector;

  constructor(clock: ClockState, controls: ClockControls, host: ScopeHost, limits: Required<TimeLimits>) {
    this.#clock = clock;
    this.#controls = controls;
    this.#work = new RealWork(host, limits.realWaitMs);
    this.#waits = new RealWaits(limits.realWaitMs);
    this.#stalls = new StallDetector(limits, clock.turns);
  }

  /** Notes that a `run` or an `advance` begins. The first of those that overlap gets the whole budget. */
  begin(isFirst: boolean): void {
    this.#stalls.reset();
    if (!isFirst) return;
    this.#work.noteCaller();
    this.#waits.begin();
    timerListeners.firing.add(this.#onRealTimer);
  }

  /** Notes that nothing moves time any more. */
  end(): void {
    this.#stalls.reset();
    timerListeners.firing.delete(this.#onRealTimer);
  }

  /** Words for each real thing that the clock is waiting for. */
  describe(): string[] {
    const { busy, timers } = this.#work.look();
    return [...new Set(busy.map(({ name }) => name)), ...timers.map(showRealTimer)];
  }

  /** Notes that a call with a signal has begun. Gives the problem, if the signal should have aborted by now. */
  noteAbortableCall(signal: AbortSignal, isInFlight: () => boolean): string | undefined {
    const passed = noteAbortableCall(signal, isInFlight, this.#clock.elapsed);
    return passed && this.#waits.stale(passed);
  }

  /** Gives "waiting" if real work keeps time still, and has arranged another turn. If not, gives the first real timer. */
  look(next: number): "waiting" | PlacedTimer | undefined {
    const { elapsed, holds } = this.#clock;
    const sight = this.#work.look();
    const busy = this.#waits.holding(sight.busy, next);
    const timer = this.#waits.firstTimer(sight, elapsed);
    const isHeld = holds.isHolding;
    if (!isHeld && busy.length === 0) return timer;
    this.#wait(busy, isHeld);
    const { silentMs } = this.#stalls;
    if (next < Infinity && silentMs >= BLOCKED_MS) holds.assumeBlocked();
    if (!isHeld) this.#refuse(this.#waits.judgeSilence(busy, silentMs, elapsed, next));
    return "waiting";
  }

  /** Waits for a real timer that is due before `next`, or refuses to. Gives true if it refused. */
  waitForTimer(timer: PlacedTimer, next: number): boolean {
    const problem = this.#waits.refuseTimer(timer, this.#clock.elapsed, next, this.#stalls.silentMs);
    if (!problem) this.#wait([], true);
    return this.#refuse(problem);
  }

  /** Waits when nothing is due, in case something unseen is under way. */
  waitForAnything(): void {
    this.#wait([], false);
  }

  /** Refuses to let time move on a runtime whose real work cannot be seen. Gives true if it did. */
  refuseRuntime(): boolean {
    return this.#refuse(this.#waits.refuseRuntime());
  }

  #wait(busy: readonly Activity[], isExpecting: boolean): void {
    const complaint = this.#stalls.wait(busy, isExpecting);
    if (complaint) this.#controls.giveUp(complaint);
  }

  #refuse(problem: string | undefined): boolean {
    if (problem) this.#controls.refuse(problem);
    return problem !== undefined;
  }

  /** A real timer takes its place in virtual time as it fires, unless time is standing still for other real work. */
  readonly #onRealTimer = (timer: RealTimer): void => {
    const { elapsed, holds, timers, turns } = this.#clock;
    const known = this.#waits.placeOf(timer);
    if (known && known.due <= elapsed && known.firesAt === timer.firesAt) return turns.wake();
    const sight = this.#work.look();
    const first = this.#waits.firstTimer(sight, elapsed);
    const fired = this.#waits.placeOf(timer);
    if (!first || !fired) return;
    turns.wake();
    if (sight.busy.some(({ isServed }) => isServed)) return;
    const comesBefore = (due: number): boolean => due < fired.due - OUT_OF_ORDER_MS;
    if (holds.isHolding || sight.busy.some(({ openEnded }) => openEnded)) {
      const virtual = timers.first();
      if (virtual && comesBefore(virtual.due)) this.#refuse(this.#waits.early(fired, virtual.source));
    } else if (
      first.timer.order < timer.order &&
      first.timer.firesAt > timer.firesAt &&
      comesBefore(first.due)
    ) {
      this.#refuse(this.#waits.outOfOrder(fired, first));
    } else {
      this.#waits.spend(this.#controls.moveTowards(first.due));
    }
  };
}
