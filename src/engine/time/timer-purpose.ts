/**
 * Tells a real timer that the program may be waiting for from housekeeping.
 *
 * A timer is the program's, unless one of these holds:
 * - it was given up with `unref`, as a timer is that nothing waits for;
 * - it is a connection's: a long one, or an interval, that was made on the turn in which a reply arrived,
 *   and not inside a promise that is still pending. That is how a pool starts its idle timer.
 *
 * Even then it is the program's if it is a time limit: it is behind `AbortSignal.timeout`, or a call with
 * a signal began on the same turn and is still in flight.
 */
import { type RealTimer, timerListeners } from "./async-resources.js";
import { queueImmediates } from "./own-timers.js";

/** A shorter timer is cheap to wait for, and may be a retry. */
const SHORTEST_IDLE_MS = 2001;

interface Purpose {
  /** Whether the connection whose reply it followed is still open. */
  isConnected?: (() => boolean) | undefined;
  /** Whether it limits something now. */
  isLimit?: () => boolean;
}

/** What has happened on this turn of the event loop. */
interface Turn {
  readonly timers: RealTimer[];
  isConnected?: () => boolean;
  /** The latest promise that the running code has made, until that settles. */
  promise?: unknown;
  /** The timers that were made just after a promise, by that promise, until it settles. */
  readonly sleeps: Map<unknown, RealTimer>;
  stopHooks?: () => void;
}

const purposes = new WeakMap<RealTimer, Purpose>();
let turn: Turn | undefined;

function purposeOf(timer: RealTimer): Purpose {
  return purposes.get(timer) ?? purposes.set(timer, {}).get(timer)!;
}

function thisTurn(): Turn {
  if (!turn) queueImmediates(endTurn, 1);
  return (turn ??= { timers: [], sleeps: new Map() });
}

function endTurn(): void {
  turn!.stopHooks?.();
  for (const timer of turn!.sleeps.values()) purposeOf(timer).isConnected = undefined;
  turn = undefined;
}

function noteTimer(timer: RealTimer): void {
  const { timers, isConnected, promise, sleeps } = thisTurn();
  timers.push(timer);
  if (isConnected) purposeOf(timer).isConnected = isConnected;
  if (promise && !timer.isInterval) sleeps.set(promise, timer);
}

/** Notes that a client's connection has had a reply. */
export function noteReply(isConnected: () => boolean): void {
  const current = thisTurn();
  current.isConnected = isConnected;
  const { promiseHooks } = process.getBuiltinModule("node:v8");
  current.stopHooks ??= promiseHooks.createHook({
    init: (promise, parent) => void (current.promise = parent === undefined ? promise : undefined),
    before: () => void (current.promise = undefined),
    after: () => void (current.promise = undefined),
    settled(promise) {
      current.sleeps.delete(promise);
      if (current.promise === promise) current.promise = undefined;
    },
  }) as () => void;
}

/** Whether a real timer has been made on this turn. */
export const hasFreshTimers = (): boolean => turn !== undefined && turn.timers.length > 0;

/** Notes that a call with a signal has begun, which the timers of this turn may be there to abort. */
export function noteAbortableCall(isInFlight: () => boolean): void {
  for (const timer of turn?.timers.splice(0) ?? [])
    if (!timer.isInterval) purposeOf(timer).isLimit ??= isInFlight;
}

export function isProgramsTimer(timer: RealTimer): boolean {
  const { isConnected, isLimit } = purposes.get(timer) ?? {};
  const isConnections = (timer.isInterval || timer.ms >= SHORTEST_IDLE_MS) && isConnected?.() === true;
  return (timer.hasRef && !isConnections) || isLimit?.() === true;
}

/** Starts watching, for good. */
export function watchTimerPurposes(): void {
  timerListeners.made.add(noteTimer);
  // Its timer has no ref, and nothing else sets it apart. The signal is the real one.
  AbortSignal.timeout = new Proxy(AbortSignal.timeout, {
    apply(timeout, self, args: [number]) {
      const before = turn?.timers.at(-1);
      const signal = Reflect.apply(timeout, self, args);
      const timer = turn?.timers.at(-1);
      if (timer && timer !== before) purposeOf(timer).isLimit = (): boolean => !signal.aborted;
      return signal;
    },
  });
}
