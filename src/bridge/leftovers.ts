/**
 * Explains a failure that may come from an earlier test. A library's singleton outlives the test that first
 * used it, and keeps timers and time stamps of a clock that has stopped.
 */
import { captureStack, duration, showCaller } from "../engine/index.js";
import { runningHosts } from "../scope/index.js";
import { watchTests } from "../scope/storage.js";
import { type Host, perHost } from "./route.js";

const KEPT = 50;
const SHOWN = 3;
const MINUTE = 60_000;

type Source = `clock.${"setTimeout" | "setInterval" | "sleep"}`;

/** A test's first timer of one source and delay. */
interface Made {
  readonly ms: number;
  /** The wall time at which it was due. */
  readonly due: number;
  readonly stack?: string;
}

/** A timer that its test left pending. It holds nothing of that test's. */
interface Leftover {
  readonly test: string;
  readonly site: string;
  readonly owner: WeakRef<Host>;
}

/** Both by a name such as `clock.setInterval(100)`. */
const madeBy = perHost(() => new Map<string, Made>());
const leftovers = new Map<string, Leftover>();
/** The tests that moved their clocks far, by the wall time at which each stopped. */
const stops = new Map<number, string>();
/** The names of the tests that are over. */
const ended = new WeakMap<Host, string>();
/** For a running test, the first thing that another test's late work did meanwhile. */
const lateWork = new WeakMap<object, string>();

/** Whether the caller has outlived its test. If so, the running tests hear that it made `what`, in vain. */
export function isLate(host: Host, what: string): boolean {
  const test = ended.get(host);
  if (test === undefined) return false;
  const hint =
    `While this test ran, work that began in an earlier test, "${test}", made ${what} on that test's fakes, where nothing will come of it. ` +
    "If this test shares a queue, pool or server with that one, that is the cause. Make it inside each test.";
  for (const running of runningHosts()) if (!lateWork.has(running)) lateWork.set(running, hint);
  return true;
}

function keep<K, V>(map: Map<K, V>, key: K, value: V): void {
  map.set(key, value);
  if (map.size > KEPT) map.delete(map.keys().next().value!);
}

const pendingOf = ({ time }: Host): Set<string> =>
  new Set(time.timers.sorted().map(({ source, ms }) => `${source}(${ms})`));

/** Notes a timer that the platform's functions are about to make. */
export function noteTimer(host: Host, source: Source, ms: number): void {
  if (isLate(host, "a timer")) return;
  const made = madeBy(host);
  const name = `${source}(${Math.trunc(ms)})`;
  if (made.size < KEPT && !made.has(name)) made.set(name, captureStack({ ms, due: host.time.now + ms }));
}

/** A timer that is cleared after its test has ended is no longer left over. */
export function noteCleared(host: Host): void {
  for (const [name, { owner }] of leftovers)
    if (owner.deref() === host && !pendingOf(host).has(name)) leftovers.delete(name);
}

function hintOfTimers(host: Host): string | undefined {
  const lines = [...leftovers]
    .filter(([, { owner }]) => owner.deref() !== host)
    .reverse()
    .sort(([a], [b]) => Number(b.includes("Interval")) - Number(a.includes("Interval")))
    .slice(0, SHOWN)
    .map(([name, { test, site }]) => `  ${name}, left by "${test}"${site && `, made at ${site}`}`);
  if (lines.length === 0) return undefined;
  return [
    "An earlier test left a timer on its own clock, where it will never fire:",
    ...lines,
    "If this test shares the object that waits for it, that is the cause. Make the object inside each test, or stop it when the test ends.",
  ].join("\n");
}

function hintOfTimeStamps(host: Host, earlier: ReadonlyMap<number, string>): string | undefined {
  for (const { ms, due } of madeBy(host).values())
    for (const [stop, test] of earlier)
      if (ms > MINUTE && Math.abs(due - stop) <= MINUTE)
        return (
          `A timer waited ${duration(ms)}, until about the time at which the clock of an earlier test, "${test}", stopped. ` +
          "A shared object, such as a rate limiter, may have kept a time stamp from then. Make it inside each test."
        );
  return undefined;
}

export function watchLeftovers(): void {
  watchTests((started, test) => {
    const host = started as Host;
    const start = host.time.now;
    const earlier = new Map(stops);
    host.addHint(() => hintOfTimers(host));
    host.addHint(() => hintOfTimeStamps(host, earlier));
    host.addHint(() => lateWork.get(host));
    return () => {
      ended.set(host, test);
      if (host.time.now - start > MINUTE) keep(stops, host.time.now, test);
      for (const name of pendingOf(host)) {
        const made = madeBy(host).get(name);
        if (made && !leftovers.has(name))
          keep(leftovers, name, { test, site: showCaller(made.stack), owner: new WeakRef(host) });
      }
    };
  });
}
