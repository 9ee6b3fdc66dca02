/**
 * Tells a real timer that the program may be waiting for from housekeeping. A timer is the program's, unless:
 * - it was given up with `unref`, and is neither a sleep nor the time limit of a call that is in flight;
 * - it is behind a signal of `AbortSignal.timeout` whose calls have all ended;
 * - it is a pool's: a long one or a slow interval whose callback holds an open connection, and which a library
 *   or a socket's own callback made; or one that a library starts for a connection's lifetime as that answers.
 *
 * No pool says so in a way that can be asked, so this is the one place where a stack counts. If it cannot
 * be read, the timer is the program's, and nothing is silent.
 */
import { Socket } from "node:net";
import { types } from "node:util";
import { isFromLibrary } from "../text/call-site.js";
import { closureOf } from "../values/inspector.js";
import { isObject } from "../values/objects.js";
import { type RealTimer, timerListeners } from "./async-resources.js";
import { queueImmediates } from "./own-timers.js";

/** Anything shorter is cheap to wait for, and may be a retry. */
const SHORTEST_IDLE_MS = { once: 2001, interval: 1000 };
const SHORTEST_LIFETIME_MS = 60_000;
/** How far a connection is looked for from a callback: so many objects, and so many closures among them. */
const SEARCH = { objects: 3000, closures: 12 };

interface Purpose {
  isPools?: boolean;
  /** It was made by a socket's own callback, or later on the same turn. */
  reply?: "during" | "after" | undefined;
  /** The signal that it aborts, if it is behind `AbortSignal.timeout`. */
  signal?: AbortSignal;
  /** For each call that it may be the time limit of, whether that is in flight. */
  calls?: (() => boolean)[];
  /** The elapsed virtual time at the first of them. */
  firstUsedAt?: number;
}

const purposes = new WeakMap<RealTimer, Purpose>();
const bySignal = new WeakMap<AbortSignal, RealTimer>();
/** The timers that were made on this turn of the event loop. */
let fresh: RealTimer[] = [];
let latestSignals: RealTimer[] = [];
let reply: Purpose["reply"];

function purposeOf(timer: RealTimer): Purpose {
  return purposes.get(timer) ?? purposes.set(timer, {}).get(timer)!;
}

function noteTimer(timer: RealTimer): void {
  if (fresh.push(timer) === 1) queueImmediates(() => (fresh = []), 1);
  if (reply) purposeOf(timer).reply = reply;
}

/** Runs a client socket's own handling of a reply. */
export function handlingReply<T>(handle: () => T): T {
  if (!reply) queueImmediates(() => (reply = undefined), 1);
  reply = "during";
  try {
    return handle();
  } finally {
    reply = "after";
  }
}

/** Whether a call that begins now could have a real timer as its time limit. */
export function mayHaveLimit(): boolean {
  if (latestSignals.length > 0) latestSignals = latestSignals.filter((timer) => !timer.isOver).slice(-1);
  return fresh.length + latestSignals.length > 0;
}

/**
 * Notes that a call with a signal has begun, which the signal's own timer or those of this turn may abort.
 * Gives the signal's timer if virtual time passed it while it had no call to abort.
 */
export function noteAbortableCall(
  signal: AbortSignal,
  isInFlight: () => boolean,
  elapsed: number,
): RealTimer | undefined {
  const own = bySignal.get(signal);
  for (const timer of new Set([...fresh.splice(0), ...(own ? [own] : [])])) {
    if (timer.isInterval) continue;
    const purpose = purposeOf(timer);
    purpose.calls = [...(purpose.calls ?? []).filter((isOpen) => isOpen()), isInFlight];
    purpose.firstUsedAt ??= elapsed;
  }
  return own && !own.isOver && elapsed - purposeOf(own).firstUsedAt! > own.ms ? own : undefined;
}

/** Notes that a real request has begun, which a signal of this turn may be for. */
export function noteRealRequest(isInFlight: () => boolean): void {
  for (const timer of fresh) if (purposes.get(timer)?.signal) purposeOf(timer).calls ??= [isInFlight];
}

function holdsConnection(callback: object): boolean {
  const found = new Set<unknown>([callback]);
  let closures = 0;
  // A Set's iterator also visits what is added on the way.
  for (const value of found) {
    if (found.size > SEARCH.objects) break;
    if (types.isProxy(value) || ArrayBuffer.isView(value)) continue;
    if (value instanceof Socket) {
      if (!value.destroyed && !("fd" in value) && !Reflect.get(value, "server")) return true;
    } else if (typeof value === "function") {
      if (closures++ < SEARCH.closures) for (const held of closureOf(value)) found.add(held);
    } else if (isObject(value)) {
      const isCollection = value instanceof Map || value instanceof Set;
      const members = isCollection
        ? value.values()
        : Object.values(Object.getOwnPropertyDescriptors(value)).map((field) => field.value as unknown);
      for (const member of members) if (isObject(member)) found.add(member);
    }
  }
  return false;
}

function isPools({ made, callback, isInterval, ms }: RealTimer, purpose: Purpose): boolean {
  if (!isFromLibrary(made.stack)) return purpose.reply === "during" && holdsConnection(callback);
  return (
    (purpose.reply !== undefined && (isInterval || ms >= SHORTEST_LIFETIME_MS)) || holdsConnection(callback)
  );
}

export function isProgramsTimer(timer: RealTimer): boolean {
  const purpose = purposeOf(timer);
  const { signal, calls } = purpose;
  if (calls?.some((isInFlight) => isInFlight())) return true;
  if (signal) return calls === undefined;
  if (!timer.hasRef) return timer.isSleep;
  if (timer.ms < SHORTEST_IDLE_MS[timer.isInterval ? "interval" : "once"] || timer.isSleep) return true;
  return !(purpose.isPools ??= isPools(timer, purpose));
}

/** Starts watching, for good. */
export function watchTimerPurposes(): void {
  timerListeners.made.add(noteTimer);
  // Its timer has no ref, and nothing else sets it apart. The signal is the real one.
  AbortSignal.timeout = new Proxy(AbortSignal.timeout, {
    apply(timeout, self, args: [number]) {
      const before = fresh.at(-1);
      const signal = Reflect.apply(timeout, self, args);
      const timer = fresh.at(-1);
      if (!timer || timer === before) return signal;
      purposeOf(timer).signal = signal;
      bySignal.set(signal, timer);
      latestSignals.push(timer);
      return signal;
    },
  });
}
