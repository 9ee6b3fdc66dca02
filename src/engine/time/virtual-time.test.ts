import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { currentScope } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { engineOf } from "../journal/journal.js";
import type { Limits } from "../pipeline/limits.js";
import { openRealTimer } from "./real-timer.fixture.js";
import { describeState } from "../journal/timeline.js";

function world(limits: Limits = {}) {
  const { clock, journal } = createFakePorts({ limits });
  return { clock, journal, engine: engineOf(journal)! };
}

const never = () => new Promise<never>(() => {});

/** Lets a clock do all that it can without real time. */
async function settle() {
  const { time } = world().engine;
  for (let n = 0; n < 5; n++) await time.advance(1);
}

test("two advances at once each end at their own time", async () => {
  const { clock } = world();
  const ends = [30, 10, 20].map((ms) => clock.advance(ms).then(clock.monotonic));
  expect(await Promise.all(ends)).toEqual([30, 10, 20]);
});

test("a wall clock that is set part-way goes on from there", async () => {
  const { clock } = world();
  await clock.advance(100);
  clock.set(1000);
  await clock.advance(5);
  expect([clock.now(), clock.monotonic()]).toEqual([1005, 105]);
});

test("time stands still once a run has ended, well or badly", async () => {
  const { clock } = world();
  await clock.run(() => void clock.sleep(5));
  await expect(clock.run(() => Promise.reject(new Error("own")))).rejects.toThrow("own");
  await settle();
  expect([clock.monotonic(), clock.pending.length]).toEqual([0, 1]);
});

test("a timer or the end of a hold wakes a run that had nothing to do", async () => {
  const { clock } = world({ stuckMs: 60_000 });
  let [start, finish] = [() => {}, () => {}];
  const running = clock.run(() =>
    new Promise<void>((resolve) => (start = resolve)).then(() => clock.sleep(5)),
  );
  await settle();
  start();
  await settle();
  expect(clock.monotonic()).toBe(5);
  await running;

  void clock.holdFor(new Promise<void>((resolve) => (finish = resolve)));
  const advancing = clock.advance(5);
  await settle();
  finish();
  await settle();
  expect(clock.monotonic()).toBe(10);
  await advancing;
});

test("the first fifty timers outside a run know where they were made", () => {
  const { clock } = world();
  for (let n = 0; n < 52; n++) void clock.sleep(1);
  expect(clock.pending.map(({ site }) => typeof site).lastIndexOf("string")).toBe(49);
});

describe("onIdle", () => {
  test("is told of the next move, and time waits while it has something to do", async () => {
    const { clock, engine } = world();
    const asked: unknown[] = [];
    engine.attach({ idle: (...args) => asked.push([engine.time.elapsed, ...args]) === 1 });
    await clock.run(() => clock.sleep(5));
    expect(asked).toEqual([
      [0, 5, false],
      [0, 5, false],
    ]);
  });

  test("is told of a real timer, and is not asked while real work is open", async () => {
    const { clock, engine } = world();
    const seen: unknown[] = [];
    engine.attach({ idle: (_next, hasRealTimer) => (seen.push(hasRealTimer), false) });
    await clock.run(async () => {
      const clear = openRealTimer();
      await setImmediate().then(() => setImmediate());
      seen.push("worked");
      await clock.sleep(5);
      clear();
    });
    expect(seen).toEqual(["worked", true]);
  });
});

describe("giving up", () => {
  test("says only why when nothing is pending", async () => {
    await expect(world({ stuckMs: 1 }).clock.run(never)).rejects.toThrow(/clock\.holdFor\(promise\)\.$/);
  });

  test("names a hold that was waited for", async () => {
    const { clock } = world({ stuckMs: 1, realWorkMs: 3 });
    const waiting = clock.run(() => clock.holdFor(never()));
    await expect(waiting).rejects.toThrow("after waiting 3ms of real time for real work (a hold).");
  });

  test("on an endless interval says how to raise the limit", async () => {
    const { clock } = world({ timers: 1 });
    clock.setInterval(() => {}, 1);
    await expect(clock.advance(100)).rejects.toThrow(
      "Advance by less, or lengthen the interval. If the work really is that long, raise `limits.timers`.",
    );
  });

  test("counts a timer that starts several others as one round", async () => {
    const { clock } = world({ timers: 2 });
    await clock.run(async () => {
      await clock.sleep(1);
      await Promise.all([1, 2, 3, 4].map((ms) => clock.sleep(ms)));
    });
    expect(clock.monotonic()).toBe(5);
  });
});

describe("a failing test is told", () => {
  test("nothing when the fakes were not used", () => {
    expect(describeState(world().engine)).toBe("");
  });

  test("that nobody is moving time, unless somebody is", async () => {
    const { clock, engine } = world();
    void clock.sleep(5);
    expect(describeState(engine)).toMatch(
      /due in 5ms, made at .*\nNobody is moving virtual time\. Wrap the work in `await clock\.run\(\(\) => …\)`, or call `await clock\.advance\(ms\)`\.$/,
    );
    expect(await clock.run(() => describeState(engine))).not.toContain("Nobody");
    expect(describeState(engine, { withPending: false })).toBe(
      "Timeline (virtual time):\n  +0ms  clock.sleep(5) … pending",
    );
  });

  test("of thirty calls at most, and of five that are pending", () => {
    const { clock, journal, engine } = world();
    const load = journal.record("load", never);
    for (let n = 0; n < 40; n++) void clock.holdFor(load());
    for (let n = 0; n < 5; n++) void clock.sleep(1);
    expect(describeState(engine).match(/(?:…|and) \d+ more.*/g)).toEqual([
      "… 15 more calls",
      "and 35 more calls",
      "and 35 more holds",
    ]);
  });
});

test("a real timer that is too long to wait for ends an advance, and is a problem", async () => {
  const { clock, journal } = world();
  const clear = openRealTimer();
  await expect(clock.advance(60_000)).rejects.toThrow("The clock cannot pass a real timer of 1m, made at");
  clear();
  expect([journal.takeProblems().map(({ kind }) => kind), clock.monotonic()]).toEqual([["real"], 0]);
});

test("a signal of real time that virtual time has passed is a problem when it is used again", async () => {
  const { clock, journal } = world();
  const send = journal.record("send", (_options: object) => {});
  const signal = AbortSignal.timeout(60_000);
  send({ signal });
  await clock.advance(60_001);
  expect(journal.takeProblems()).toEqual([]);
  send({ signal });
  expect(() => journal.verify()).toThrow(
    "A call was given a signal that should have aborted by now: virtual time has passed a real timer of 1m",
  );
});

test("a run is real only if its caller is", async () => {
  const { clock } = world();
  const callers = [true, false].map((isReal) => ({ parent: undefined, host: undefined, isReal }));
  const runs = [...callers, undefined].map((caller) => runInScope(caller, () => clock.run(currentScope)));
  expect((await Promise.all(runs)).map((scope) => scope?.isReal)).toEqual([true, false, false]);
});

test("time stands still for a promise that it holds for, and says so", async () => {
  const { clock, engine } = world();
  let release!: () => void;
  void engine.time.holdFor("migration", new Promise<void>((resolve) => (release = resolve)));
  const run = clock.run(() => clock.sleep(5));
  void setImmediate();
  expect(describeState(engine).split("\n").slice(-3)).toEqual([
    "  setImmediate, which time waits for",
    "  migration, real work for which time stands still",
    "Work under clock.holdFor or { real: true } must not itself wait for the fake clock.",
  ]);
  await settle();
  expect(clock.monotonic()).toBe(0);
  release();
  await run;
  expect(clock.monotonic()).toBe(5);
});

test("time that is hidden leaves both clocks, and no timer moves", async () => {
  const { clock, engine } = world();
  const start = engine.time.now;
  const woken = clock.sleep(100).then(() => [clock.monotonic(), engine.time.now - start]);
  await clock.advance(30);
  engine.time.hide(20);
  expect(await clock.run(() => woken)).toEqual([80, 80]);
});

test("a limit that is undefined keeps its default", () => {
  expect(world({ stuckMs: undefined, timers: 5 } as unknown as Limits).engine.limits).toEqual({
    ...world().engine.limits,
    timers: 5,
  });
});
