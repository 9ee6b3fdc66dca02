import { describe, expect, test } from "vitest";
import { exploreSchedules, type Scenario, type ScheduleOptions } from "./index.js";
import { apiOf, errorOf } from "./scenarios.fixture.js";

async function ordersOf(options?: ScheduleOptions) {
  const orders: string[] = [];
  await exploreSchedules(({ journal }) => {
    let order = "";
    const db = journal.record("db", { put: (key: string) => Promise.resolve(void (order += key)) });
    const put = (key: string) => db.put(key).then(() => (order += key.toUpperCase()));
    return { act: () => Promise.all([put("a"), put("b")]), check: () => orders.push(order) };
  }, options);
  return orders;
}

test("two calls take effect and are answered in every possible order", async () => {
  expect(new Set(await ordersOf())).toEqual(new Set(["aAbB", "abAB", "abBA", "bBaA", "baBA", "baAB"]));
});

test("the seeds are fixed, and can be chosen", async () => {
  const orders = await ordersOf({ seeds: 20 });
  expect(orders).toHaveLength(22);
  expect(await ordersOf()).toEqual([...orders, ...Array(180).fill(expect.any(String))]);
  expect((await ordersOf({ seeds: [7, 9] })).slice(2)).toEqual([orders[8], orders[10]]);
});

const withDeadline: Scenario = ({ fs, clock }) => ({
  async act() {
    const signal = clock.timeout(20);
    for (const name of ["/a", "/b", "/c"]) await fs.writeFile(name, "text", { signal });
  },
});

test("latency stays under a timeout that the clean run beat, unless more is asked for", async () => {
  expect(await exploreSchedules(withDeadline)).toEqual({ runs: 202, stoppedShort: false });
  await expect(exploreSchedules(withDeadline, { maxLatencyMs: 100 })).rejects.toThrow(
    /under seed \d+:[^]*`act` threw/,
  );
});

test("nor does it set off a call's own time limit", async () => {
  const result = await exploreSchedules(({ subprocess }) => {
    subprocess.command(["ls"], { stdout: "" });
    return { act: () => subprocess.run("ls", [], { timeout: 10 }), check: ({ ok }) => expect(ok).toBe(true) };
  });
  expect(result.runs).toBe(202);
});

test("a race that needs most of a timeout is still found", async () => {
  const exploring = exploreSchedules(({ fs, clock }) => {
    const write = (text: string) => fs.writeFile("/a", text, { signal: clock.timeout(600) });
    return {
      act: () => Promise.all([write("old"), clock.sleep(300).then(() => write("new"))]),
      check: () => expect(fs.readFileSync("/a", "utf8")).toBe("new"),
    };
  });
  await expect(exploring).rejects.toThrow("expected 'old' to be 'new'");
});

test("a call that lost a race is not a missing await", async () => {
  const result = await exploreSchedules(({ fs }) => ({
    act: () => Promise.race([fs.writeFile("/a", "a"), fs.writeFile("/b", "b")]),
  }));
  expect(result.stoppedShort).toBe(false);
});

test("a call that nothing waits for is one", async () => {
  await expect(exploreSchedules(({ fs }) => ({ act: () => void fs.writeFile("/a", "a") }))).rejects.toThrow(
    /still in flight.\nNothing waits for it/,
  );
});

test("the check must hold as soon as the act resolves, not only once its calls have landed", async () => {
  const scenario: Scenario = ({ fs }) => ({
    act: () => void fs.writeFile("/a", "a").catch(() => {}),
    check: () => expect(fs.existsSync("/a")).toBe(true),
  });
  await expect(exploreSchedules(scenario)).rejects.toThrow(/still in flight.\n`check` threw/);
});

test("a scenario with nothing to delay is refused", async () => {
  await expect(exploreSchedules(({ fs }) => ({ act: () => fs.writeFileSync("/a", "a") }))).rejects.toThrow(
    "made no async call that could be delayed",
  );
});

describe.each(["now", "monotonic"] as const)("a deadline that is read from clock.%s()", (read) => {
  const paging: Scenario = ({ fs, clock }) => ({
    async act() {
      const [end, heartbeat] = [clock[read]() + 100, clock.setInterval(() => {}, 30)];
      for (const name of ["/a", "/b", "/c"]) await fs.writeFile(name, "text");
      clock.clearInterval(heartbeat);
      expect(clock[read]()).toBeLessThan(end);
    },
  });

  test("is no race, unless latency is asked for", async () => {
    expect(await exploreSchedules(paging, { seeds: 20 })).toMatchObject({ stoppedShort: false });
    await expect(exploreSchedules(paging, { maxLatencyMs: 500 })).rejects.toThrow("`act` threw");
  });
});

test("a heartbeat that the clean run never met is no timeout, so its races are found", async () => {
  const exploring = exploreSchedules(({ fs, clock }) => {
    let beats = 0;
    return {
      act: () => (clock.setInterval(() => beats++, 300), fs.writeFile("/a", "a")),
      check: () => beats === 0,
    };
  });
  await expect(exploring).rejects.toThrow("The check gave false.");
});

describe("latencies", () => {
  /** How long one call took in each run, beside a timeout that the clean run beats. */
  async function durations(timeoutMs: number, options?: ScheduleOptions) {
    const seen: number[] = [];
    await exploreSchedules(
      ({ fs, clock }) => ({
        act: () => fs.writeFile("/a", "a", { signal: clock.timeout(timeoutMs) }),
        check: () => seen.push(clock.monotonic()),
      }),
      { seeds: 60, ...options },
    );
    return seen.slice(2);
  }

  test("are whole milliseconds up to 500, and mostly short", async () => {
    const seen = await durations(10_000);
    expect(seen.every((ms) => Number.isInteger(ms) && ms < 500)).toBe(true);
    expect(Math.max(...seen)).toBeGreaterThan(400);
    expect(seen.filter((ms) => ms < 20).length).toBeGreaterThan(30);
  });

  test("are fractions when there is little room", async () => {
    const seen = await durations(10_000, { maxLatencyMs: 1 });
    expect(new Set(seen).size).toBeGreaterThan(50);
    expect(Math.max(...seen)).toBeCloseTo(0.9, 0);
  });

  test("stay under half of a timeout for odd seeds, and are checked for even ones only if it does not fire", async () => {
    const from = (first: number) => ({ seeds: Array.from({ length: 40 }, (_, at) => first + 2 * at) });
    const [odd, even] = [await durations(40, from(1)), await durations(40, from(2))];
    expect([odd.length, Math.round(Math.max(...odd) / 10)]).toEqual([40, 2]);
    expect(even.length).toBeLessThan(40);
    expect(Math.max(...even)).toBeLessThan(40);
  });

  test("stay under half of a call's own limit for odd seeds", async () => {
    const seen: number[] = [];
    await exploreSchedules(
      ({ subprocess, clock }) => {
        subprocess.command(["ls"], {});
        return {
          act: () => subprocess.run("ls", [], { timeout: 40 }),
          check: () => seen.push(clock.monotonic()),
        };
      },
      { seeds: Array.from({ length: 40 }, (_, at) => 1 + 2 * at) },
    );
    expect(Math.round(Math.max(...seen) / 10)).toBe(2);
  });

  test("leave a synchronous method alone", async () => {
    const seen = new Set();
    await exploreSchedules(
      (ports) => {
        const api = apiOf(ports);
        return { act: () => seen.add(api.note()) && api.get() };
      },
      { seeds: 10 },
    );
    expect([...seen]).toEqual([undefined]);
  });
});

test("a timer that also fires in the clean run is no timeout, so its races are found", async () => {
  const scenario: Scenario = ({ fs, clock }) => ({
    async act() {
      const signal = clock.timeout(600);
      await Promise.all([
        fs.writeFile("/a", "old", { signal }),
        clock.sleep(200).then(() => fs.writeFileSync("/a", "new")),
      ]);
    },
    check: () => fs.readFileSync("/a", "utf8") === "new",
  });
  const seeds = Array.from({ length: 30 }, (_, at) => 2 + 2 * at);
  await expect(exploreSchedules(scenario, { seeds })).rejects.toThrow("The check gave false.");
});

test("a failure is cut down to the delay that it needs, within maxRuns", async () => {
  const scenario: Scenario = ({ fs }) => {
    const order: number[] = [];
    const write = (at: number) => fs.mkdir(`/${at}`).then(() => order.push(at));
    return {
      act: () => Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(write)),
      check: () => order.indexOf(5) < order.indexOf(6),
    };
  };
  const error = await errorOf(exploreSchedules(scenario, { seeds: [2, 3, 4, 5] }));
  expect(error.replay).toMatch(/^fs.mkdir#6:\S+$/);
  expect(error.message).toMatch(/^exploreSchedules found a failure under seed [2-5]:/);
  const early = await errorOf(
    exploreSchedules(scenario, { seeds: [Number(/seed (\d)/.exec(error.message)![1])], maxRuns: 3 }),
  );
  expect([early.runs, early.replay!.split(" ").length > 4]).toEqual([3, true]);
  expect(early.message).not.toContain("It stopped");
});

test.each([
  { seeds: [] },
  { seeds: [1.5] },
  { seeds: 0 },
  { seeds: "1" },
  { maxLatencyMs: 0 },
  { signal: {} },
])("%j is refused", async (options) => {
  await expect(exploreSchedules(withDeadline, options as never)).rejects.toThrow(
    /must be (?:a whole number from 1, or a list of whole|a number|an AbortSignal)/,
  );
});

test("a failing run is repeated with clocks that leave out its latency, and only that", async () => {
  const readings: number[][] = [];
  await errorOf(
    exploreSchedules(
      ({ fs, clock }) => ({
        async act() {
          clock.setInterval(() => {}, 7);
          await clock.sleep(10);
          await fs.mkdir("/a");
          await clock.sleep(20);
        },
        check: () => readings.push([clock.monotonic(), clock.now()]) < 3,
      }),
      { seeds: [3], now: 0 },
    ),
  );
  expect(readings[2]![0]).toBeGreaterThan(30);
  expect(readings.slice(3)).toEqual([[30, 30]]);
});

test("with maxLatencyMs, a passing scenario costs one run for each seed", async () => {
  expect(
    await exploreSchedules(({ fs }) => ({ act: () => Promise.all([fs.mkdir("/a"), fs.mkdir("/b")]) }), {
      seeds: 5,
      maxLatencyMs: 9,
    }),
  ).toEqual({ runs: 7, stoppedShort: false });
});

test("cutting a failure down does not trade it for another kind", async () => {
  const error = await errorOf(
    exploreSchedules(
      ({ fs, clock, journal }) => ({
        act: () => Promise.all([fs.mkdir("/a"), fs.mkdir("/b")]),
        check() {
          const delayed = journal.calls.filter(({ startedAt, endedAt }) => endedAt! > startedAt).length;
          expect(delayed, `at ${clock.now()}`).not.toBe(1);
          return delayed === 0;
        },
      }),
      { seeds: [3], maxLatencyMs: 5000 },
    ),
  );
  expect(error.message).toContain("The check gave false.");
});

test("a seed always gives the same schedule, so that a printed seed stays good", async () => {
  const replays = [];
  for (const seed of [1, 2, 3, 4, 5, 6, 7, 8]) {
    let runs = 0;
    const scenario: Scenario = (ports) => {
      const api = apiOf(ports);
      return {
        act: () => Promise.all([api.get(), api.put(), api.get(), api.put()]),
        check: () => ++runs < 3,
      };
    };
    replays.push((await errorOf(exploreSchedules(scenario, { seeds: [seed], maxRuns: 3 }))).replay);
  }
  expect(replays).toMatchInlineSnapshot(`
    [
      "api.get#1:0ms+13ms api.put#1:2ms+0ms api.get#2:16ms+0ms api.put#2:3ms+1ms",
      "api.get#1:3ms+5ms api.put#1:0ms+2ms api.get#2:0ms+10ms api.put#2:13ms+0ms",
      "api.get#1:10ms+0ms api.put#1:0ms+241ms api.get#2:249ms+105ms api.put#2:0ms+408ms",
      "api.get#1:2ms+0ms api.put#1:500ms+11turns api.get#2:0ms+4ms api.put#2:500ms+0ticks",
      "api.get#1:5ms+0ms api.put#1:0ms+8ms api.get#2:12ms+0ms api.put#2:16ms+0ms",
      "api.get#1:414ms+0ms api.get#2:13ms+0ms api.put#2:1ms+17ms",
      "api.get#1:500ms+0ticks api.put#1:500ms+0ticks api.get#2:500ms+122turns api.put#2:500ms+56ticks",
      "api.get#1:0ms+12ms api.put#1:9ms+2ms api.get#2:56ms+0ms api.put#2:0ms+6ms",
    ]
  `);
});
