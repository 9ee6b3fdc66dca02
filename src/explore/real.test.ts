// Real clients, played by objects that behave as a database does. tests/tools has the same on PGlite.
import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
import {
  assertDeterministic,
  type ExplorationError,
  exploreSchedules,
  type Scenario,
  sweepFaults,
} from "./index.js";
import { letRealTimePass } from "./real-time.js";

const REAL = { real: true };

/** One transaction at a time. One that fails is rolled back. */
class Database {
  rows: string[] = [];
  #lock: Promise<unknown> = Promise.resolve();

  async insert(row: string) {
    this.rows.push(row);
  }

  transaction(work: (tx: Database) => Promise<unknown>) {
    const turn = this.#lock.then(() => {
      const before = [...this.rows];
      return work(this).catch((error) => ((this.rows = before), Promise.reject(error)));
    });
    this.#lock = turn.catch(() => {});
    return turn;
  }
}

const insertTwo = async (tx: Database) => void [await tx.insert("a"), await tx.insert("b")];

describe("a transaction", () => {
  const sharing =
    (database: Database, options = {}): Scenario =>
    async ({ journal }) => {
      const db = journal.record("db", database, { ...REAL, ...options });
      await db.transaction(async (_tx) => (database.rows = []));
      return {
        act: () => db.transaction(insertTwo),
        recover: () => db.transaction(async (_tx) => {}),
        check: () => database.rows.length !== 1,
      };
    };

  test("is rolled back by a fault or a crash at each statement", async () => {
    expect(await sweepFaults(sharing(new Database()))).toEqual({ runs: 14, stoppedShort: false });
  });

  test("that hangs does not keep its lock into the next run", async () => {
    const error = await sweepFaults(sharing(new Database(), { remote: true })).catch((thrown) => thrown);
    expect(error.failures.map(({ replays }: { replays: string[] }) => replays.length)).toEqual([2, 4]);
    expect(error.message).toContain("such as a Promise.race with clock.sleep(ms).");
  });

  test("that is delayed lets go of a statement that waits for its lock", async () => {
    const result = await exploreSchedules(
      ({ journal }) => {
        const db = journal.record("db", new Database(), REAL);
        return {
          act: () => Promise.all([db.transaction(insertTwo), db.transaction(insertTwo)]),
          check: () => expect(db.rows.join("")).toBe("abab"),
        };
      },
      { seeds: 4 },
    );
    expect(result.runs).toBe(6);
  });
});

describe("a real port that is built on a recorded client", () => {
  const layered: Scenario = ({ journal, clock }) => {
    const db = journal.record("db", new Database(), REAL);
    const store = journal.record("store", { save: () => clock.holdFor(() => insertTwo(db)) }, REAL);
    return {
      act: () => Promise.all([store.save(), store.save()]),
      recover() {},
      check: () => db.rows.join("") !== "abab",
    };
  };

  test("has its statements delayed", async () => {
    const replay = "db.insert#2:50ms+0ms";
    await expect(exploreSchedules(layered, { replay })).rejects.toThrow(
      'db.insert("a"), call 2: it took effect 50ms late.',
    );
  });

  test("can crash between them", async () => {
    expect(await sweepFaults(layered, { replay: "db.insert#3:crash-before" })).toMatchObject({ runs: 1 });
  });
});

describe("two calls to a real port", () => {
  const interleaving =
    (isBroken: (log: string) => boolean): Scenario =>
    ({ journal, clock }) => {
      let log = "";
      async function work(name: string) {
        for (let statement = 0; statement < 120; statement++) await (log += name);
      }
      const store = journal.record("store", { work }, REAL);
      return {
        act: () => Promise.all([store.work("a"), clock.sleep(10).then(() => store.work("b"))]),
        check: () => !isBroken(log),
      };
    };

  test.each([/^a+ba/, /^b+ab/, /^a{40,}ba/])("overlap as %s, and the replay repeats it", async (order) => {
    const scenario = interleaving((log) => order.test(log));
    const { replay } = (await exploreSchedules(scenario).catch((error) => error)) as ExplorationError;
    expect(replay).toMatch(/^store.work#1:500ms\+\d+\w+ store.work#2:500ms\+\d+\w+$/);
    await expect(exploreSchedules(scenario, { replay })).rejects.toThrow(
      "to run at the same time as another call",
    );
  });

  test("can be turns of the event loop apart, in which no time passes", async () => {
    const replay = "store.work#1:500ms+3turns store.work#2:500ms+0ticks";
    await expect(
      exploreSchedules(
        interleaving((log) => /^b+a+$/.test(log)),
        { replay },
      ),
    ).rejects.toThrow('store.work("a") (took 10ms)');
  });

  test("do not meet once the first has stopped waiting", async () => {
    const replay = "store.work#1:5ms+0ticks store.work#2:7ms+0ticks";
    await expect(
      exploreSchedules(
        interleaving((log) => /^a+b+$/.test(log)),
        { replay },
      ),
    ).rejects.toThrow(/"a"\) \(took 5ms\)[^]*"b"\) \(took 7ms\)/);
  });
});

describe("values that a database makes", () => {
  let serial = 0;
  const create = async () => ({
    id: randomUUID(),
    number: ++serial,
    at: new Date(serial),
    big: BigInt(serial),
  });
  type Row = Awaited<ReturnType<typeof create>>;

  const passingOn =
    (use: (row: Row) => unknown, options: object = REAL): Scenario =>
    ({ journal, http, clock }) => {
      http.post("*", {});
      const db = journal.record("db", { create, update: async (_value: unknown) => {} }, options);
      return {
        async act() {
          const value = use(await db.create());
          await db.update(value);
          await http.fetch("https://a.test/", {
            method: "POST",
            body: String(value),
            signal: clock.timeout(1000),
          });
          return value;
        },
        snapshot: db.create,
      };
    };

  test.each<(row: Row) => unknown>([
    ({ id }) => id,
    ({ id, number }) => `Order ${id} is number ${number} of 2.`,
    ({ at }) => at.getTime(),
    ({ at }) => at.toISOString(),
    ({ big }) => big,
  ])("may be passed on in form %#", async (use) => {
    expect(await assertDeterministic(passingOn(use))).toMatchObject({ runs: 2 });
  });

  test.each<(row: Row) => unknown>([
    ({ id }) => `${id} ${randomUUID()}`,
    ({ id, number }) => id + " a".repeat(number),
    ({ number }) => number % 4 < 2,
  ])("do not excuse stray value %#", async (use) => {
    await expect(assertDeterministic(passingOn(use))).rejects.toThrow("first differ at call 2");
  });

  test("are stray in a port that is not real, though a sweep can still run", async () => {
    const scenario = passingOn(({ id }) => id, {});
    await expect(assertDeterministic(scenario)).rejects.toThrow("call.outcome.value.id was");
    expect(await sweepFaults(scenario, { only: "db" })).toMatchObject({ runs: 6 });
  });

  test("may come through holdFor", async () => {
    const result = await assertDeterministic(async ({ clock, logger }) => {
      const { id } = await clock.holdFor(create);
      return { act: () => logger.info(id), snapshot: () => clock.holdFor(create) };
    });
    expect(result.runs).toBe(2);
  });

  test("a stray value in a query's later link is found", async () => {
    // oxlint-disable-next-line unicorn/no-thenable -- a lazy query
    const query = { values: (_row: unknown) => query, then: (resolve: () => void) => resolve() };
    const exploring = assertDeterministic(({ journal }) => ({
      act: () =>
        journal
          .record("db", { insert: () => query }, REAL)
          .insert()
          .values(randomUUID()),
    }));
    await expect(exploring).rejects.toThrow("call.links[0].args[0] was");
  });
});

describe("calls in another order", () => {
  function swapping(
    before: (ports: FakePorts) => unknown,
    names = [
      ["a", "b"],
      ["b", "a"],
    ],
  ): Scenario {
    let runs = 0;
    return (ports) => {
      ports.http.post("*", {});
      const send = (body: string) => [
        ports.email.send({ to: "ada@example.com", subject: body }),
        ports.http.fetch("https://a.test/", { method: "POST", body }),
      ];
      return {
        act: async () => void [await before(ports), await Promise.all(names[runs++ % 2]!.flatMap(send))],
      };
    };
  }
  const realWork = ({ clock }: FakePorts) => clock.holdFor(async () => {});

  test("are the same after real work", async () => {
    expect(await assertDeterministic(swapping(realWork))).toMatchObject({ runs: 2 });
    expect(await sweepFaults(swapping(realWork), { hangs: false })).toMatchObject({ stoppedShort: false });
  });

  test("differ without it", async () => {
    await expect(assertDeterministic(swapping(() => {}))).rejects.toThrow("first differ at call 1");
  });

  test("must still be the same calls", async () => {
    await expect(
      assertDeterministic(
        swapping(realWork, [
          ["a", "b"],
          ["c", "a"],
        ]),
      ),
    ).rejects.toThrow(/call 3:[^]*subject was "b", then "c"[^]*← differs/);
    await expect(sweepFaults(swapping(realWork, [["a", "b"], ["a"]]))).rejects.toThrow(
      "second: (no more calls)\n  One run made more calls than the other.",
    );
  });
});

describe("real work in one run only", () => {
  function warming(act: (ports: FakePorts, run: number) => unknown): Scenario {
    let runs = 0;
    return async (ports) => {
      await (++runs === 1 && ports.clock.holdFor(async () => {}));
      return { act: () => act(ports, runs) };
    };
  }

  test("lets a sweep's values differ", async () => {
    expect(await sweepFaults(warming(({ fs }, run) => fs.mkdir(`/${run}`)))).toMatchObject({
      stoppedShort: false,
    });
  });

  test("excuses no answer of a call that kept its place, nor any of a user's port", async () => {
    const reading = warming(
      ({ fs }, run) => (fs.seed({ "/a": `${run}` }), fs.readFile("/a", "utf8").then(() => {})),
    );
    await expect(assertDeterministic(reading)).rejects.toThrow("call.outcome.value was");
    const moving = warming(({ journal }, run) => {
      const api = journal.record("api", { get: () => run, put() {} });
      return void (run === 1 ? [api.get(), api.put()] : [api.put(), api.get()]);
    });
    await expect(assertDeterministic(moving)).rejects.toThrow(
      "second: api.get()\n  call.outcome.value was 1, then 2",
    );
  });

  test("shows the first unmatched call to the same method", async () => {
    const calling = warming(({ logger }, run) => {
      for (const text of run === 1 ? ["a"] : []) logger.info(text);
      for (const text of ["b", "c"]) logger.warn(text);
      for (const text of run === 1 ? [] : ["d", "e"]) logger.info(text);
    });
    await expect(assertDeterministic(calling)).rejects.toThrow(
      'first:  logger.info("a")\n  second: logger.info("d")',
    );
  });
});

test("a real call that is only slow does not end the delays of others", async () => {
  const elapsed: number[] = [];
  await exploreSchedules(
    ({ fs, clock }) => ({
      act: () =>
        Promise.all([fs.mkdir("/a"), clock.sleep(1).then(() => clock.holdFor(() => letRealTimePass(20)))]),
      check: () => elapsed.push(clock.monotonic()),
    }),
    { replay: "fs.mkdir#1:50ms+0ms" },
  );
  expect(elapsed).toEqual([50]);
});

test("a real call that waits for a delayed one ends the delays, soonest first, and later ones at once", async () => {
  const order: unknown[] = [];
  await exploreSchedules(
    ({ fs, clock }) => ({
      async act() {
        const make = (path: string) => fs.mkdir(path).then(() => order.push(path, clock.monotonic()));
        const owner = Promise.all([make("/a"), make("/b")]).then(() => make("/c"));
        await clock.sleep(1);
        await clock.holdFor(owner);
        await make("/d");
      },
    }),
    { replay: "fs.mkdir#1:50ms+0ms fs.mkdir#2:20ms+0ms fs.mkdir#3:20ms+0ms fs.mkdir#4:20ms+0ms" },
  );
  expect(order).toEqual(["/b", 1, "/a", 1, "/c", 1, "/d", 21]);
});
