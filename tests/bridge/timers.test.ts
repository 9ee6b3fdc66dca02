import "stillport/bridge";
import { setTimeout as fromTimers } from "node:timers";
import { scheduler, setInterval as every, setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createNodePorts } from "stillport/adapters";
import { createFakePorts } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import { afterAll, beforeAll, test as plainTest, vi } from "vitest";

const START = Date.UTC(2030, 0, 1);
const DAY = 86_400_000;
const aborted = (signal: AbortSignal) => new Promise((done) => signal.addEventListener("abort", done));
const yieldOnce = () => new Promise((done) => setTimeout(done, 0));
/** Node's own handles have this field, and the fake clock's do not. */
const isRealTimer = () => "_idleTimeout" in setTimeout(() => {}, 1).close();
const isRealDate = () => Date.now() < START && new Date().getTime() < START;

const WAITS: Record<string, (ms: number) => Promise<unknown>> = {
  setTimeout: (ms) => new Promise((done) => setTimeout(done, ms)),
  "setTimeout with a string": (ms) => new Promise((done) => setTimeout(done, String(ms) as never)),
  "node:timers": (ms) => new Promise((done) => fromTimers(done, ms)),
  "node:timers/promises": (ms) => sleep(ms),
  "a promisified setTimeout": promisify(setTimeout),
  "scheduler.wait": (ms) => scheduler.wait(ms),
  "AbortSignal.timeout": (ms) => aborted(AbortSignal.timeout(ms)),
};

describe.for(Object.entries(WAITS))("%s", ([, wait]) => {
  test("waits on the test's clock", async ({ clock }) => {
    await clock.run(() => wait(DAY));
    expect(clock.monotonic()).toBe(DAY);
  });

  test("with 0 ends while nobody moves time, and takes none", async ({ clock }) => {
    await wait(0);
    await clock.run(() => wait(0));
    expect(clock.monotonic()).toBe(0);
  });
});

/** Each gives the same on the platform and over the bridge. */
const SCENES: Record<string, () => unknown> = {
  "arguments and this": () =>
    new Promise((done) => {
      const timer = setTimeout(
        function (this: unknown, ...args) {
          done([this === timer, args]);
        },
        2,
        "a",
        "b",
      );
    }),
  "a yield comes after microtasks and ticks, in order, unless it is cleared": async () => {
    const order: string[] = [];
    setTimeout(() => order.push("first"));
    clearTimeout(setTimeout(() => order.push("cleared")));
    clearTimeout(+setTimeout(() => order.push("cleared by id"), 0));
    setTimeout(() => order.push("second"), -1);
    process.nextTick(() => order.push("tick"));
    await sleep(3);
    return order;
  },
  "a sleep's value": () => sleep(2, "value"),
  "an aborted sleep": () => sleep(DAY, 1, { signal: AbortSignal.timeout(2) }),
  "a sleep that was aborted before": () => sleep(DAY, 1, { signal: AbortSignal.abort("why") }),
  "a bad signal": () => sleep(1, 1, { signal: 7 as never }),
  "options that are a list": () => sleep(DAY, 1, [] as never),
  "options that are null": () => sleep(DAY, 1, null as never),
  "a bad ref": () => sleep(DAY, 1, { ref: 1 as never }),
  "a yield that is aborted as it waits": () => {
    const stop = new AbortController();
    const waiting = sleep(0, "woke", stop);
    stop.abort("why");
    return waiting;
  },
  "a sleep that is too long for a timer": () =>
    Promise.race([sleep(2 ** 31, "overflow"), sleep(20, "short")]),
  "a refreshed timer": async () => {
    let fired = 0;
    const timer = setTimeout(() => fired++, 2);
    await sleep(5);
    timer.refresh();
    await sleep(5);
    return fired;
  },
  "an interval that was aborted before": () => every(2, "tick", { signal: AbortSignal.abort("why") }).next(),
  "a bad callback": () => setTimeout(undefined as never, 5),
  "a bad time limit": () => AbortSignal.timeout(-1),
  "an interval's ticks, until it is aborted": async () => {
    const stop = new AbortController();
    const seen: unknown[] = [];
    const loop = async () => {
      for await (const value of every(2, "tick", stop)) if (seen.push(value) === 3) stop.abort();
    };
    return [await loop().catch((error: Error) => error.name), seen];
  },
  "Date's shape": () => {
    class Day extends Date {}
    const [date, day] = [new Date(5), new Day()];
    const types = [date.constructor === Date, day instanceof Day, structuredClone(day) instanceof Date];
    return [
      types,
      Date.name,
      Date.length,
      typeof Date(),
      +date,
      +new Date(undefined as never),
      Date.UTC(1970),
    ];
  },
};

test.for(Object.entries(SCENES))("as on the platform: %s", async ([, scene], { clock }) => {
  const outcome = () =>
    (async () => scene())().catch(({ name, code, cause }) => ({ name, code, cause: String(cause) }));
  expect(await clock.run(outcome)).toEqual(await clock.holdFor(outcome));
});

test("a loop of yields that waits for time lets it pass in the end", async ({ clock }) => {
  await clock.run(async () => {
    while (Date.now() < START + 500) await yieldOnce();
  });
  expect(clock.monotonic()).toBe(500);
});

test("every reading of the time follows the clock, and none is journaled", async ({ clock, journal }) => {
  const before = [performance.now(), process.hrtime(), process.hrtime.bigint(), process.uptime()] as const;
  await clock.advance(DAY + 500);
  const year = new Intl.DateTimeFormat("en", { year: "numeric", timeZone: "UTC" });
  expect([Date.now(), +new Date(), performance.timeOrigin + performance.now()]).toEqual(
    Array(3).fill(START + DAY + 500),
  );
  expect([Date().includes("2030"), year.format(), year.formatToParts()[0]!.value]).toEqual([
    true,
    "2030",
    "2030",
  ]);
  expect([
    performance.now() - before[0],
    process.hrtime(before[1]),
    process.hrtime.bigint() - before[2],
    process.uptime() - before[3],
  ]).toEqual([DAY + 500, [86_400, 5e8], 86_400_500_000_000n, 86_400.5]);
  expect([before[0] > 0, journal.calls]).toEqual([true, []]);
});

test("a timer is cleared by its handle, whoever is calling", async ({ clock }) => {
  const other = createFakePorts().clock;
  const timer = await other.run(() => setInterval(() => {}, 5).unref());
  const fired: string[] = [];
  clearTimeout(timer);
  clearTimeout(await clock.holdFor(() => setTimeout(() => fired.push("real"), 1)));
  await clock.holdFor(() => sleep(3));
  expect([other.pending, fired]).toEqual([[], []]);
});

test("an interval of 0 ticks once by itself, and then each millisecond", async ({ clock }) => {
  const ticks: number[] = [];
  const timer = setInterval(() => ticks.push(clock.monotonic()), 0);
  await yieldOnce();
  await yieldOnce();
  expect(ticks).toEqual([0]);
  await clock.advance(2);
  clearInterval(timer);
  await clock.advance(2);
  expect(ticks).toEqual([0, 1, 2]);
});

test("a callback that throws is a problem", async ({ journal }) => {
  setTimeout(() => JSON.parse("{"));
  await yieldOnce();
  expect(journal.takeProblems()).toMatchObject([{ kind: "threw" }]);
});

describe("the originals", () => {
  beforeAll(() => expect([isRealTimer(), isRealDate()]).toEqual([true, true]));
  afterAll(() => expect([isRealTimer(), isRealDate()]).toEqual([true, true]));

  test("are not what a Stillport test has", () => {
    expect([isRealTimer(), isRealDate()]).toEqual([false, false]);
  });

  plainTest("are what a plain test has", () => {
    expect([isRealTimer(), isRealDate()]).toEqual([true, true]);
  });

  test("are what a real client has", async ({ journal }) => {
    const client = journal.record(
      "client",
      { look: async () => [isRealTimer(), isRealDate()] },
      { real: true },
    );
    expect(await client.look()).toEqual([true, true]);
  });

  test("are what createNodePorts has", async ({ clock }) => {
    const real = createNodePorts();
    await real.clock.sleep(2);
    await aborted(real.clock.timeout(2));
    await new Promise<void>((done) => real.clock.setTimeout(done, 2));
    const draw = () => createFakePorts().clock.run(() => [real.random.uuid(), real.random.bytes(9)]);
    const [first, second] = [await draw(), await draw()];
    expect(first.filter((value, at) => String(value) === String(second[at]))).toEqual([]);
    expect([real.clock.now() < START, real.clock.monotonic() < performance.now()]).toEqual([true, true]);
    expect(clock.pending).toEqual([]);
  });
});

describe("Vitest's own tools", () => {
  test("poll on real time", async ({ clock }) => {
    let tries = 0;
    await expect.poll(() => ++tries, { interval: 1 }).toBe(3);
    await vi.waitFor(() => expect(++tries).toBe(6), { interval: 1 });
    expect(clock.monotonic()).toBe(0);
  });

  test("move virtual time as they poll, under clock.run", async ({ clock }) => {
    let isDone = false;
    setTimeout(() => (isDone = true), 5);
    await clock.run(() => vi.waitFor(() => expect(isDone).toBe(true), { interval: 2 }));
    expect(clock.pending).toEqual([]);
  });

  test("fake timers take over, and hand back", async ({ clock }) => {
    vi.useFakeTimers({ now: 7 });
    const fired = new Promise((done) => setTimeout(() => done(Date.now()), 100));
    vi.advanceTimersByTime(100);
    vi.useRealTimers();
    vi.setSystemTime(9);
    expect([await fired, Date.now()]).toEqual([107, 9]);
    vi.useRealTimers();
    expect([Date.now(), isRealTimer(), clock.pending]).toEqual([START, false, []]);
  });
});
