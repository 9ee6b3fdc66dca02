import { describe, expect, test } from "vitest";
import { exploreSchedules, type Scenario, type ScheduleOptions } from "./index.js";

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
