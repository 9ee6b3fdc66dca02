import { getEventListeners } from "node:events";
import { describe, expect, test } from "vitest";
import type { Entry } from "./call.js";
import { Engine } from "./engine.js";
import { failsAfter, failsBefore } from "./faults.js";
import { createJournal } from "../journal/journal.js";
import type { Limits } from "./limits.js";
import type { Timing } from "./method.js";
import { portOf, type PortTraits } from "./port.js";

/** A port with one method, `get`, whose effect notes its first argument and gives it back. */
function store(traits: PortTraits = {}, timing: Timing = "deferred", limits?: Limits) {
  const engine = new Engine({ now: 0, seed: 1, limits });
  engine.attach({});
  const seen: unknown[] = [];
  const effect = (...args: unknown[]) => (seen.push(args[0]), args[0]) as Promise<unknown>;
  const { get } = engine.fake("store", { get: effect }, () => timing, traits, {});
  return { engine, time: engine.time, journal: createJournal(engine), get, seen };
}

const late = new Error("late");
const deadline = () => ({ ms: 100, error: () => late });

describe("a signal", () => {
  test("that has already aborted ends a delay at once, with no effect", async () => {
    const { time, journal, get, seen } = store();
    journal.on(get).delays(50);
    await expect(time.run(() => get("a", AbortSignal.abort(late)))).rejects.toBe(late);
    expect([time.elapsed, time.timers.size, seen]).toEqual([0, 0, []]);
  });

  test("is the last one among the arguments, and other things called signal are not one", async () => {
    const { time, journal, get } = store();
    journal.on(get).delays(50);
    const args = [AbortSignal.abort("first"), { signal: AbortSignal.abort("last") }, { signal: "SIGTERM" }];
    await expect(time.run(() => get(...args))).rejects.toBe("last");
  });

  test("is found and reported as the port says", async () => {
    const { time, journal, get } = store({
      signal: ({ args }) => (args[0] as { stop: AbortSignal }).stop,
      abortError: (signal, call) => `${call.method}: ${signal.reason}`,
    });
    journal.on(get).delays(50);
    await expect(time.run(() => get({ stop: AbortSignal.abort("enough") }))).rejects.toBe("get: enough");
  });

  test("keeps no listener once a delay or a sleep is over", async () => {
    const { time, journal, get } = store();
    const { signal } = new AbortController();
    journal.on(get).delays(50);
    await time.run(() => Promise.all([get("a", signal), time.sleep("nap", 5, { signal })]));
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("ends a sleep with its reason, and keeps no listener", async () => {
    const { time } = store();
    const stop = new AbortController();
    const sleeping = time.sleep("nap", 5, { signal: stop.signal });
    stop.abort(late);
    await expect(sleeping).rejects.toBe(late);
    expect([time.timers.size, getEventListeners(stop.signal, "abort")]).toEqual([0, []]);
  });
});

describe("a call's deadline", () => {
  test("counts from the call's start, across a hold and a delay", async () => {
    const { time, journal, get } = store({ deadline });
    await time.advance(1000);
    const held = journal.on(get).delays(500).holds();
    time.schedule("release", 60, held.release);
    await expect(time.run(() => get("a"))).rejects.toBe(late);
    expect([time.elapsed, time.timers.size]).toEqual([1100, 0]);
  });

  test("is pending by name beside the delay, and is gone when the call ends in time", async () => {
    const { time, journal, get } = store({ deadline });
    journal.on(get).delays(50);
    const getting = get("a");
    await time.advance(1);
    expect(time.timers.sorted().map(({ source }) => source)).toEqual([
      "store.get's delay",
      "store.get's timeout",
    ]);
    expect([await time.run(() => getting), time.timers.size]).toEqual(["a", 0]);
  });

  test("does not hide the error of an effect that has already failed", async () => {
    const { time, journal, get } = store({ deadline });
    journal.on(get).delays(500, { afterEffect: true }).rejects("own");
    await expect(time.run(() => get("a"))).rejects.toBe("own");
    expect(time.elapsed).toBe(100);
  });
});

describe("a delay", () => {
  test("after the effect delays a failure too", async () => {
    const { time, journal, get } = store();
    journal.on(get).delays(500, { afterEffect: true }).rejects("own");
    await expect(time.run(() => get("a"))).rejects.toBe("own");
    expect(time.elapsed).toBe(500);
  });

  test("after a failed effect gives way to an abort", async () => {
    const { time, journal, get } = store();
    journal.on(get).delays(500, { afterEffect: true }).rejects("own");
    await expect(time.run(() => get("a", AbortSignal.abort(late)))).rejects.toBe(late);
  });

  test("comes after the effect on a port that delays answers, unless the test says otherwise", async () => {
    const { time, journal, get, seen } = store({ delaysAnswer: true });
    journal.on(get).delays(5, { times: 1, afterEffect: false }).delays(5);
    void Promise.all([get("before"), get("after")]);
    await time.advance(4);
    expect(seen).toEqual(["after"]);
  });

  test("may be zero, and must be a number", async () => {
    const { time, journal, get } = store();
    journal.on(get).delays(0);
    expect(await time.run(() => get("a"))).toBe("a");
    expect(() => journal.on(get).delays("5" as never)).toThrow(
      "store.get: delays() takes milliseconds from 0, and was given 5.",
    );
  });

  test("makes a direct method async, even beside a synchronous answer", async () => {
    const { time, journal, get } = store({}, "direct");
    journal.on(get).delays(5).throws(late);
    const getting = get("a");
    expect(time.timers.size).toBe(0);
    await expect(time.run(() => getting)).rejects.toBe(late);
    expect(journal.calls[0]?.endedAt).toBe(5);
  });
});

describe("an effect", () => {
  test("that is deferred gets the arguments as they were at the call", async () => {
    const { get, seen } = store();
    const row = { n: 1 };
    const getting = get(row);
    await undefined;
    await undefined;
    row.n = 2;
    await getting;
    expect(seen).toEqual([{ n: 1 }]);
  });

  test("gets the caller's own arguments on a port that keeps them", async () => {
    const { get } = store({ keepsArguments: true });
    const row = { n: 1 };
    const getting = get(row);
    row.n = 2;
    expect(await getting).toBe(row);
  });

  test("is given its call as this, and the port hears of the call first", () => {
    const { engine } = store();
    const heard: unknown[] = [];
    const effects = {
      get(this: Entry) {
        return heard.includes(this);
      },
    };
    const port = engine.fake("port", effects, () => "direct", { onCall: (call) => heard.push(call) }, {});
    expect(Reflect.apply(port.get, undefined, [])).toBe(true);
  });

  test("that is direct answers its promise on a later turn, and a prompt one at once", async () => {
    const [direct, prompt] = [store({}, "direct"), store({}, "prompt")];
    const first = Promise.race([
      direct.get(Promise.resolve("direct")),
      prompt.get(Promise.resolve("prompt")),
    ]);
    expect(await first).toBe("prompt");
  });

  test("may give any thenable, and data with a field called then is not one", async () => {
    const { journal, get } = store({ keepsArguments: true });
    await get(JSON.parse('{ "then": "later" }'));
    // oxlint-disable-next-line unicorn/no-thenable -- a query builder is one
    await get({ then: (resolve: (value: number) => void) => resolve(7) });
    expect(journal.timeline()).toBe(
      '+0ms  store.get({ then: "later" }) → { then: "later" }\n+0ms  store.get({ then: [function] }) → 7',
    );
  });
});

describe("a plan", () => {
  test("strikes before the script, and may change the arguments", () => {
    const { engine, journal, get } = store({}, "direct");
    engine.attach({ gate: () => ({ isAsync: false, pass: (proceed) => `<${proceed(["planned"])}>` }) });
    expect(get("a")).toBe("<planned>");
    journal.on(get).answers((key) => `scripted ${key}` as never);
    expect(get("a")).toBe("<scripted planned>");
  });

  test("can fail a call before or after its effect", () => {
    const { engine, get, seen } = store({}, "direct");
    const faults = [
      failsBefore("refused", "is refused", (call) => new Error(`refused ${call.args}`)),
      failsAfter("lost", "loses its answer", (call) => new Error(`lost ${call.args}`)),
    ];
    engine.attach({ gate: (call) => ({ isAsync: false, pass: faults[call.index]!.strike }) });
    expect(() => get("a")).toThrow("refused a");
    expect(() => get("b")).toThrow("lost b");
    expect(seen).toEqual(["b"]);
  });

  test("finds the faults of a user's port, given as a list or as a function", () => {
    const { journal } = store();
    const fault = failsBefore("down", "is down", () => late);
    const ports = [
      journal.stub("listed", {}, { faults: [fault], remote: true }),
      journal.record("computed", {}, { faults: (call) => [{ ...fault, name: call.method }] }),
      journal.record("plain", {}),
    ];
    const traits = ports.map((port) => portOf(port)!.traits);
    const call = { method: "save" } as Entry;
    expect(traits.map(({ faults, isRemote }) => [faults?.(call).map(({ name }) => name), isRemote])).toEqual([
      [["down"], true],
      [["save"], false],
      [undefined, false],
    ]);
  });
});

describe("a limit", () => {
  test("of a port's own applies unless the test sets one", () => {
    const calls = (get: () => unknown) => () => Array.from({ length: 5 }, get);
    expect(calls(store({ callLimit: 2 }, "direct").get)).toThrow("more than 2 calls");
    expect(calls(store({ callLimit: 2 }, "direct", { calls: 4 }).get)).toThrow("more than 4 calls");
  });

  test("on failed calls is named even when the other limit is about to be met", () => {
    const { journal, get } = store({}, "direct", { calls: 3, failedCalls: 1 });
    journal.on(get).throws(late);
    expect(get).toThrow(late);
    expect(get).toThrow(late);
    expect(get).toThrow(
      "store.get was refused: the store port has had more than 1 failed call. The code is probably in an endless loop; " +
        "give its retries or polls an end. If the work really is that large, raise `limits.failedCalls`.",
    );
  });

  test("rejects, and does not throw, on a direct method whose last call gave a promise", async () => {
    const { get } = store({}, "direct", { calls: 3 });
    void [get("sync"), get("sync")];
    await get(Promise.resolve());
    await expect(get()).rejects.toThrow("more than 3 calls");
  });

  test("is a problem at its first refusal", () => {
    const { journal, get } = store({}, "direct", { calls: 1 });
    void get();
    expect(get).toThrow("was refused");
    expect(journal.takeProblems()).toMatchObject([{ kind: "limit" }]);
  });
});

test("a dead caller's call is refused and not journaled, while others go on", () => {
  const { engine, journal, get } = store({}, "direct");
  engine.attach({ isCallerDead: () => true });
  expect(() => get("dead")).toThrow("store.get was called after its test had been stopped.");
  engine.attach({ isCallerDead: () => false });
  void get("alive");
  expect(journal.calls.map(({ args }) => args)).toEqual([["alive"]]);
});

describe("the timeline", () => {
  test("shows a call as its port says, on one line and without secrets", () => {
    const { journal, get } = store(
      { showArgs: ({ args }) => `${args[0]}\n?token=abc`, showValue: (value) => `${value}\nrows` },
      "direct",
    );
    void get("a");
    expect(journal.timeline()).toBe(String.raw`+0ms  store.get(a\n?token=***) → a\nrows`);
  });

  test("shows a quiet method only when it fails or has not ended", async () => {
    const { journal, get } = store({ quiet: ["get"] });
    await get("fine");
    journal.on(get).rejects(late, { times: 1 });
    await get("bad").catch(() => {});
    void get("open");
    expect(journal.timeline()).toBe(
      '+0ms  store.get("bad") ✗ Error: late\n+0ms  store.get("open") … pending',
    );
  });

  test("says how long a background call took only when it failed", async () => {
    const { time, journal, get } = store({ isBackground: true });
    journal.on(get).delays(5);
    await time.run(() => get());
    journal.on(get).rejects(late);
    await time.run(() => get().catch(() => {}));
    expect(journal.timeline()).toBe("+0ms  store.get()\n+5ms  store.get() ✗ Error: late (took 5ms)");
  });
});

test("a port's script is reported by the journal, under the port's own noun", () => {
  const { engine, journal } = store();
  engine.script("The model", "reply").set(["a", "b"]);
  expect(journal.takeProblems()[0]?.message).toContain("The model has 2 scripted replies left");
});

test("a second copy of Stillport knows this one's ports, methods and journal", () => {
  const { journal, get } = store();
  expect([
    Symbol.for("stillport.port") in journal.stub("stub"),
    Symbol.for("stillport.method") in get,
    Symbol.for("stillport.engine") in journal,
  ]).toEqual([true, true, true]);
});

test("a deferred effect that gives plain data has ended before other microtasks run", async () => {
  const { engine, journal } = store();
  let outcome: unknown;
  const effects = { get: () => (queueMicrotask(() => (outcome = journal.calls[0]?.outcome)), { rows: 1 }) };
  await engine.fake("port", effects, () => "deferred", {}, {}).get();
  expect(outcome).toEqual({ ok: true, value: { rows: 1 } });
});
