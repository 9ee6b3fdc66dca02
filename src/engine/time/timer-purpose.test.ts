import { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { beforeEach, describe, expect, test } from "vitest";
import { type RealTimer, timerListeners } from "./async-resources.js";
import { describedTimer, type TimerFields } from "./real-timer.fixture.js";
import { RealWork } from "./real-work.js";
import {
  handlingReply,
  isProgramsTimer,
  mayHaveLimit,
  noteAbortableCall,
  noteRealRequest,
} from "./timer-purpose.js";

const LIBRARY = "/app/node_modules/pool/index.js";

// The first watcher installs the listeners, and each test gets a turn of the event loop to itself.
beforeEach(() => (new RealWork({ ports: {} }, 0), setImmediate()));

function made(ms: number, fields?: TimerFields) {
  const timer = describedTimer(ms, fields);
  for (const listener of timerListeners.made) listener(timer);
  return timer;
}

/** A callback whose closure has `value`. */
const holding = (value: unknown) => () => value;

function resolver() {
  let callback!: object;
  void new Promise((resolve) => (callback = resolve));
  return callback;
}

test.for<[string, boolean, object]>([
  ["a promise's resolve", true, resolver()],
  ["a function with a name", false, { named: (value: unknown) => value }.named],
  ["a function with no parameter", false, () => {}],
  ["a function that could be a constructor", false, function (_value: unknown) {}],
])("a timer without a ref that calls %s is the program's: %s", ([, isPrograms, callback]) => {
  expect(isProgramsTimer(made(10, { hasRef: false, callback }))).toBe(isPrograms);
});

describe("a library's timer", () => {
  test.for([
    [2000, false, true],
    [2001, false, false],
    [999, true, true],
    [1000, true, false],
  ] as const)(
    "of %ims (interval: %s) that holds a connection is the program's: %s",
    ([ms, isInterval, is]) => {
      expect(isProgramsTimer(made(ms, { file: LIBRARY, isInterval, callback: holding(new Socket()) }))).toBe(
        is,
      );
    },
  );

  const nested = (depth: number): object => holding(depth > 1 ? nested(depth - 1) : new Socket());

  test.for<[string, boolean, () => unknown]>([
    ["a field", false, () => ({ none: null, client: { socket: new Socket() } })],
    ["a Map", false, () => new Map([["idle", new Set([new Socket()])]])],
    ["a bound this", false, () => (() => {}).bind(new Socket())],
    ["the twelfth closure", false, () => nested(11)],
    ["the thirteenth closure", true, () => nested(12)],
    ["a proxy", true, () => new Proxy({ socket: new Socket() }, {})],
    ["a getter", true, () => Object.defineProperty({}, "socket", { get: holding(new Socket()) })],
    ["a long list", true, () => [...Array.from({ length: 3000 }, () => ({})), new Socket()]],
    ["a closed state", true, () => new Socket().destroy()],
    ["a server's hands", true, () => Object.assign(new Socket(), { server: {} })],
    ["a standard stream", true, () => Object.assign(new Socket(), { fd: 1 })],
  ])("that has a socket in %s is the program's: %s", ([, isPrograms, make]) => {
    expect(isProgramsTimer(made(5000, { file: LIBRARY, callback: holding(make()) }))).toBe(isPrograms);
  });

  test("that is made on the turn of a reply is a pool's if it is an interval or lasts a minute", async () => {
    const library = { file: LIBRARY, callback: Math.abs };
    handlingReply(() => {});
    const timers = [
      made(60_000, library),
      made(5000, { ...library, isInterval: true }),
      made(59_999, library),
    ];
    await setImmediate();
    expect([...timers, made(60_000, library)].map(isProgramsTimer)).toEqual([false, false, true, true]);
  });
});

test("the user's timer is a pool's only if it holds a connection, and a socket's own callback made it", () => {
  const make = (callback: object = holding(new Socket())) => made(60_000, { file: "/app/db.ts", callback });
  const timers = [make(), ...handlingReply(() => [make(), make(Math.abs)]), make()];
  expect(timers.map(isProgramsTimer)).toEqual([true, false, true, true]);
});

test("a timer without a ref is the program's while a call of the same turn, with a signal, is in flight", async () => {
  const earlier = made(10, { hasRef: false });
  await setImmediate();
  const timers = [earlier, made(10, { hasRef: false }), made(10, { hasRef: false, isInterval: true })];
  let isInFlight = true;
  expect(mayHaveLimit()).toBe(true);
  expect(noteAbortableCall(new AbortController().signal, () => isInFlight, 0)).toBe(undefined);
  expect(timers.map(isProgramsTimer)).toEqual([false, true, false]);
  isInFlight = false;
  expect(timers.map(isProgramsTimer)).toEqual([false, false, false]);
});

describe("the timer of AbortSignal.timeout", () => {
  function timeout(ms: number) {
    let timer!: RealTimer;
    const listener = (heard: RealTimer) => (timer = heard);
    timerListeners.made.add(listener);
    const signal = AbortSignal.timeout(ms);
    timerListeners.made.delete(listener);
    return { signal, timer };
  }

  test("is the program's before its first call, and while any of its calls is in flight", async () => {
    const { signal, timer } = timeout(60_000);
    await setImmediate();
    expect([isProgramsTimer(timer), mayHaveLimit()]).toEqual([true, true]);
    let isInFlight = true;
    noteAbortableCall(signal, () => isInFlight, 0);
    noteAbortableCall(signal, () => false, 0);
    expect(isProgramsTimer(timer)).toBe(true);
    isInFlight = false;
    expect(isProgramsTimer(timer)).toBe(false);
  });

  test("ends with a real request of the same turn, as no other timer does", () => {
    const timers = [timeout(60_000).timer, made(10, { hasRef: false })];
    let isInFlight = true;
    noteRealRequest(() => isInFlight);
    expect(timers.map(isProgramsTimer)).toEqual([true, false]);
    isInFlight = false;
    expect(timers.map(isProgramsTimer)).toEqual([false, false]);
  });

  test("has been passed when more than its delay lies between its first call and another", () => {
    const { signal, timer } = timeout(60_000);
    const passed = [500, 60_500, 60_501].map((elapsed) => noteAbortableCall(signal, () => false, elapsed));
    expect(passed).toEqual([undefined, undefined, timer]);
  });
});
