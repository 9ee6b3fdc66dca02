import { AsyncLocalStorage } from "node:async_hooks";
import { checkContract, clockContract } from "../../contracts/index.js";
import { currentScope } from "../../scope/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts } from "../index.js";

const START = Date.UTC(2030, 0, 1);

describe("the contract", () => {
  test.for(clockContract)("$name", ({ run }, { clock }) => clock.run(() => run(clock)));

  test("fails a clock whose long sleeps wake at once", async () => {
    const check = checkContract(clockContract, (run) => {
      const { clock } = createFakePorts();
      return clock.run(() =>
        run({ ...clock, sleep: (ms, options) => clock.sleep(ms % 2 ** 31 === ms ? ms : 1, options) }),
      );
    });
    await expect(check).rejects.toThrow("1 of 14 contract cases failed:\n- a sleep or timeout of 30 days");
  });
});

describe("run", () => {
  test("moves time to each timer and gives the result", async ({ clock }) => {
    const result = await clock.run(async () => {
      await clock.sleep(1000);
      await clock.sleep(30 * 86_400_000);
      return "done";
    });
    expect([result, clock.now() - START, clock.monotonic()]).toEqual(["done", 2_592_001_000, 2_592_001_000]);
  });

  test("hands back a rejection that comes after a delay", async ({ clock }) => {
    const error = new Error("late");
    await expect(clock.run(() => clock.sleep(500).then(() => Promise.reject(error)))).rejects.toBe(error);
  });

  test("hands back what a synchronous function throws", async ({ clock }) => {
    await expect(clock.run(() => JSON.parse("{"))).rejects.toThrow(SyntaxError);
  });

  test("returns as soon as its function settles, and leaves later timers pending", async ({ clock }) => {
    await clock.run(() => Promise.race([clock.sleep(10), clock.sleep(99)]));
    expect([clock.monotonic(), clock.pending]).toEqual([10, [{ source: "clock.sleep", ms: 99, dueIn: 89 }]]);
  });

  test("can be nested, run side by side, and hold an advance", async ({ clock }) => {
    const at = (ms: number) => clock.run(() => clock.sleep(ms).then(clock.monotonic));
    const times = await Promise.all([
      at(30),
      clock.run(() => at(10)),
      clock.run(() => clock.advance(20).then(clock.monotonic)),
    ]);
    expect(times).toEqual([30, 10, 20]);
  });

  test("refuses a promise, and says what to pass", async ({ clock }) => {
    await expect(clock.run(Promise.resolve() as never)).rejects.toThrow("use clock.run(() => promise)");
  });
});

describe("advance", () => {
  test("runs a job that was started first through each of its backoffs", async ({ clock }) => {
    const attempts: number[] = [];
    const job = (async () => {
      for (const backoff of [1000, 2000, 4000]) {
        attempts.push(clock.monotonic());
        await clock.sleep(backoff);
      }
      attempts.push(clock.monotonic());
    })();
    await clock.advance(7000);
    expect(attempts).toEqual([0, 1000, 3000, 7000]);
    await job;
  });

  test("leaves a timeout pending until its last millisecond", async ({ clock }) => {
    const signal = clock.timeout(30_000);
    await clock.advance(29_999);
    expect(signal.aborted).toBe(false);
    await clock.advance(1);
    expect(signal.reason.name).toBe("TimeoutError");
  });

  test("lets fake calls finish before time moves", async ({ clock, journal }) => {
    const repo = journal.record("repo", { save: async () => clock.monotonic() });
    const saved = repo.save().then(repo.save);
    await clock.advance(50);
    expect(await saved).toBe(0);
  });

  test("fires an interval at each multiple of its delay", async ({ clock }) => {
    const times: number[] = [];
    clock.setInterval(() => times.push(clock.monotonic()), 100);
    await clock.advance(350);
    expect(times).toEqual([100, 200, 300]);
  });

  test("keeps now() whole after a fraction of a millisecond", async ({ clock }) => {
    await clock.advance(1.5);
    expect([clock.now() - START, clock.monotonic()]).toEqual([1, 1.5]);
  });

  test.for([-1, Number.NaN, Infinity, "5"])("refuses %s", async (ms, { clock }) => {
    await expect(clock.advance(ms as number)).rejects.toThrow(
      "clock.advance takes a finite number of milliseconds from 0",
    );
  });
});

describe("timers", () => {
  test("an aborted sleep leaves no timer", async ({ clock }) => {
    const controller = new AbortController();
    const sleep = clock.sleep(3_600_000, { signal: controller.signal });
    controller.abort();
    await expect(sleep).rejects.toMatchObject({ name: "AbortError", code: "ABORT_ERR" });
    expect(clock.pending).toEqual([]);
  });

  test("refresh counts the delay again from now", async ({ clock }) => {
    const timer = clock.setTimeout(() => {}, 100);
    await clock.advance(60);
    timer.refresh();
    expect(clock.pending).toEqual([{ source: "clock.setTimeout", ms: 100, dueIn: 100 }]);
  });

  test("a callback that throws or rejects is a problem, and later timers still fire", async ({
    clock,
    journal,
  }) => {
    const fired: string[] = [];
    clock.setTimeout(() => JSON.parse("{"), 1);
    clock.setTimeout(() => Promise.reject(new Error("async")), 2);
    clock.setTimeout(() => fired.push("later"), 3);
    await clock.advance(3);
    expect(fired).toEqual(["later"]);
    expect(journal.takeProblems().map(({ message }) => message)).toEqual([
      expect.stringContaining("The callback of clock.setTimeout(1) threw: SyntaxError"),
      expect.stringContaining("The callback of clock.setTimeout(2) threw: Error: async"),
    ]);
  });

  test("a timeout's listeners run in the async context that made it", async ({ clock }) => {
    const storage = new AsyncLocalStorage<string>();
    const seen: unknown[] = [];
    storage
      .run("request", () => clock.timeout(5))
      .addEventListener("abort", () => seen.push(storage.getStore()));
    await clock.advance(5);
    expect(seen).toEqual(["request"]);
  });

  test("a pending timer knows where it was made", ({ clock }) => {
    void clock.sleep(5);
    expect(clock.pending[0]?.site).toMatch(/clock\.test\.ts:\d+:\d+$/);
  });
});

describe("the wall clock", () => {
  test("set moves it, and neither timers nor monotonic time", async ({ clock }) => {
    void clock.sleep(1000);
    await clock.advance(400);
    clock.set("1999-12-31T00:00:00Z");
    expect([clock.now(), clock.monotonic(), clock.pending[0]?.dueIn]).toEqual([
      Date.UTC(1999, 11, 31),
      400,
      600,
    ]);
  });

  test.for([[0], [new Date(0)], ["1970-01-01T00:00:00Z"]] as const)(
    "starts at the option now: %s",
    ([now]) => {
      expect(createFakePorts({ now }).clock.now()).toBe(0);
    },
  );

  test("refuses what is not a time", ({ clock }) => {
    expect(() => clock.set("soon")).toThrow("The argument of clock.set is not a time: 'soon'.");
    expect(() => createFakePorts({ now: null as never })).toThrow("The option `now` is not a time: null.");
  });
});

describe("holdFor", () => {
  test("keeps time still until the work settles, and gives its result", async ({ clock }) => {
    const { port1, port2 } = new MessageChannel();
    const reply = new Promise((resolve) => port1.once("message", resolve));
    const result = clock.run(() => Promise.race([clock.holdFor(reply), clock.sleep(1)]));
    port2.postMessage("from elsewhere");
    expect([await result, clock.monotonic()]).toEqual(["from elsewhere", 0]);
    port1.close();
  });

  test("lets time go on when the work fails", async ({ clock }) => {
    await clock.run(() => clock.holdFor(Promise.reject(new Error("no"))).catch(() => clock.sleep(5)));
    expect(clock.monotonic()).toBe(5);
  });

  test("runs a function in a real scope, and keeps time still until it settles", async ({ clock }) => {
    const work = async () => {
      const isReal = currentScope()?.isReal;
      const { port1, port2 } = new MessageChannel();
      port2.close();
      await new Promise((closed) => port1.once("close", closed));
      return { isReal, at: clock.monotonic() };
    };
    const [held] = await clock.run(() => Promise.all([clock.holdFor(work), clock.sleep(50)]));
    expect(held).toEqual({ isReal: true, at: 0 });
  });

  test("refuses what is neither a function nor a promise", ({ clock }) => {
    expect(() => clock.holdFor(7 as never)).toThrow("clock.holdFor takes a function or a promise");
  });
});

describe("a timer's id", () => {
  test.for([Number, String])("clears it, as a %o", async (convert, { clock }) => {
    const fired: string[] = [];
    const cleared = clock.setTimeout(() => fired.push("cleared"), 5);
    const kept = clock.setTimeout(() => fired.push("kept"), 5);
    expect(+kept).not.toBe(+cleared);
    clock.clearTimeout(convert(+cleared));
    await clock.advance(5);
    expect(fired).toEqual(["kept"]);
  });

  test("is not needed to close or dispose of it", ({ clock }) => {
    clock
      .setTimeout(() => {}, 5)
      .close()
      .refresh();
    clock.setInterval(() => {}, 5)[Symbol.dispose]();
    expect(clock.pending).toEqual([]);
  });
});

test("the timeline shows waits by their length, and leaves out reading the time", ({ clock, journal }) => {
  clock.now();
  clock.monotonic();
  clock.clearInterval(clock.setInterval(() => {}, 7));
  clock.setTimeout(() => {});
  clock.timeout(5);
  void clock.sleep(9);
  expect(journal.timeline()).toMatchInlineSnapshot(`
    "+0ms  clock.setInterval(7)
    +0ms  clock.clearInterval()
    +0ms  clock.setTimeout()
    +0ms  clock.timeout(5)
    +0ms  clock.sleep(9) … pending"
  `);
  expect(clock.pending.map(({ source }) => source)).toEqual([
    "clock.setTimeout",
    "clock.timeout",
    "clock.sleep",
  ]);
});

test("the longest timeout that Node takes is kept", ({ clock }) => {
  clock.setTimeout(() => {}, 2 ** 31 - 1);
  expect(clock.pending).toMatchObject([{ ms: 2 ** 31 - 1 }]);
});

test("advancing by nothing lets calls in flight end", async ({ clock, email }) => {
  void email.send({ to: "ada@example.com" });
  await clock.advance(0);
  expect([email.sent.length, clock.monotonic()]).toEqual([1, 0]);
});

test("a missing callback or promise is named", ({ clock }) => {
  expect(() => clock.setTimeout("code" as never, 1)).toThrow(
    'The "callback" argument must be of type function. Received string',
  );
  expect(() => clock.holdFor(undefined as never)).toThrow("clock.holdFor takes a function or a promise");
});
