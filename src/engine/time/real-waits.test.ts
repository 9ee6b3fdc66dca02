import { describe, expect, test } from "vitest";
import type { RealTimer } from "./async-resources.js";
import { describedTimer } from "./real-timer.fixture.js";
import { RealWaits, showRealTimer } from "./real-waits.js";

const BUDGET = 1000;
const place = (waits: RealWaits, elapsed: number, ...timers: RealTimer[]) =>
  waits.firstTimer({ busy: [], timers }, elapsed)!;

test("a real timer is shown with its kind, its delay and where it was made", () => {
  expect(showRealTimer(describedTimer(5000))).toBe("a real timer of 5s");
  expect(showRealTimer(describedTimer(20, { isInterval: true, file: "/app/job.ts" }))).toBe(
    "a real interval of 20ms, made at /app/job.ts:1:2",
  );
});

describe("a real timer's place in virtual time", () => {
  test("is its whole milliseconds after it was first seen, and stays there", () => {
    const [waits, timer] = [new RealWaits(BUDGET), describedTimer(30.9)];
    expect([place(waits, 100, timer).due, place(waits, 120, timer).due]).toEqual([130, 130]);
  });

  test("moves when its delay starts again", () => {
    const [waits, timer] = [new RealWaits(BUDGET), { ms: 30, firesAt: 30 } as RealTimer];
    place(waits, 0, timer);
    expect(place(waits, 20, Object.assign(timer, { firesAt: 50 })).due).toBe(50);
  });

  test("is forgotten when it ends", () => {
    const [waits, timer] = [new RealWaits(BUDGET), describedTimer(30)];
    place(waits, 0, timer);
    expect([place(waits, 0), waits.placeOf(timer)]).toEqual([undefined, undefined]);
  });

  test("comes first if it is due first, and among equals if it is the oldest", () => {
    const timers = [30, 10, 10, 20].map((ms) => describedTimer(ms));
    expect(place(new RealWaits(BUDGET), 0, ...timers).timer).toBe(timers[1]);
  });

  test("is now for the first 50 timers of a millisecond in each run", () => {
    const waits = new RealWaits(BUDGET);
    const yieldOnce = () => place(waits, 0, describedTimer(1)).due;
    expect(Array.from({ length: 51 }, yieldOnce)).toEqual([...Array(50).fill(0), 1]);
    waits.begin();
    expect(yieldOnce()).toBe(0);
  });

  test("is never now for an interval", () => {
    expect(place(new RealWaits(BUDGET), 0, describedTimer(1, { isInterval: true })).due).toBe(1);
  });
});

describe("waiting for a real timer", () => {
  const refusalOf = ({ ms = 0, spent = 0, passed = 0, next = 9000, silentMs = 0 }) => {
    const waits = new RealWaits(BUDGET);
    waits.spend(spent);
    return waits.refuseTimer(place(waits, 500, describedTimer(ms)), 500 + passed, next, silentMs);
  };

  test.for([
    { ms: 1000 },
    { ms: 600, spent: 400 },
    { ms: 600, spent: 500, passed: 100 },
    { ms: 5000, next: Infinity, silentMs: 999 },
  ])("is allowed for %j", (wait) => {
    expect(refusalOf(wait)).toBe(undefined);
  });

  test.for([
    { ms: 1001, passed: 900 },
    { ms: 600, spent: 401 },
    { ms: 5000, next: Infinity, silentMs: 1000 },
  ])("is refused for %j", (wait) => {
    expect(refusalOf(wait)).toMatch(
      /^The clock cannot pass a real timer of \S+, and waiting for it would take more than 1s of real time\. Use the clock port there .* turn on the bridge .* raise `limits.realWaitMs`\.$/,
    );
  });

  test("has its whole budget again in the next run", () => {
    const waits = new RealWaits(BUDGET);
    waits.spend(BUDGET);
    waits.begin();
    expect(waits.refuseTimer(place(waits, 0, describedTimer(BUDGET)), 0, 9000, 0)).toBe(undefined);
  });
});

describe("something that may never end", () => {
  const socket = () => ({ name: "a reply from db", openEnded: {}, events: 1 });

  test("holds time until it has been silent for the whole budget", () => {
    const [waits, busy] = [new RealWaits(BUDGET), [socket()]];
    expect(waits.judgeSilence(busy, 999, 0, 5000)).toBe(undefined);
    expect(waits.holding(busy, 0)).toEqual(busy);
  });

  test("lets time pass for as long as it was silent, or until it stirs", () => {
    const [waits, silent] = [new RealWaits(BUDGET), socket()];
    expect(waits.judgeSilence([silent], 1000, 200, 1200)).toBe(undefined);
    expect([1200, 1201].map((next) => waits.holding([silent], next))).toEqual([[], [silent]]);
    silent.events++;
    expect(waits.holding([silent], 1200)).toEqual([silent]);
  });

  test("is a problem once when time must go further, and then holds only an endless wait", () => {
    const [waits, busy] = [new RealWaits(BUDGET), [socket()]];
    waits.judgeSilence(busy, 1000, 200, 300);
    expect(waits.judgeSilence(busy, 0, 300, 1201)).toMatch(
      /^The clock waited 1s of real time for a reply from db, and cannot tell .* If it is, wrap .* or unref it\.$/,
    );
    expect(waits.judgeSilence(busy, 1000, 300, 9000)).toBe(undefined);
    expect([9000, Infinity].map((next) => waits.holding(busy, next))).toEqual([[], busy]);
  });

  test("is let go without a problem if it is another test's", () => {
    const [waits, busy] = [new RealWaits(BUDGET), [{ ...socket(), isShared: true }]];
    expect([waits.judgeSilence(busy, 1000, 0, 5000), waits.holding(busy, 5000)]).toEqual([undefined, []]);
  });

  test.for([
    ["beside work that is bound to end", [{ name: "fs" }], 5000],
    ["when no virtual timer waits", [], Infinity],
  ] as const)("is not judged %s", ([, others, next]) => {
    const [waits, busy] = [new RealWaits(BUDGET), [socket(), ...others]];
    expect([waits.judgeSilence(busy, 9000, 0, next), waits.holding(busy, 1)]).toEqual([undefined, busy]);
  });
});
