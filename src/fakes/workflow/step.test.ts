import { FatalError, RetryableError } from "@workflow/errors";
import { describe, expectTypeOf } from "vitest";
import { portOf } from "../../engine/index.js";
import { expect, test } from "../../vitest/index.js";
import { createFakePorts, type FakePorts } from "../ports.js";
import { retryDelayOf } from "./delays.js";
import type { StepOptions } from "./index.js";

/** Runs a step that always throws, and gives how it failed and when each attempt began. */
async function fail({ workflow, clock }: FakePorts, thrown: () => unknown, options?: StepOptions) {
  const start = clock.monotonic();
  const times: number[] = [];
  const step = workflow.step(
    "charge",
    () => {
      times.push(clock.monotonic() - start);
      throw thrown();
    },
    options,
  );
  return { error: await clock.run(() => step().catch((error) => error)), times };
}

describe("retries", () => {
  test("an error is retried three times, a second apart, and then wrapped", async ({ ports }) => {
    const thrown = new TypeError("down");
    const { error, times } = await fail(ports, () => thrown);
    expect(times).toEqual([0, 1000, 2000, 3000]);
    expect(ports.clock.monotonic()).toBe(3000);
    expect(error).toBeInstanceOf(FatalError);
    expect(error.message).toBe('Step "charge" failed after 3 retries: down');
    expect([error.cause, error.stack]).toStrictEqual([thrown, thrown.stack]);
  });

  test.for([
    [0, "0 retries", 1],
    [1, "1 retry", 2],
  ] as const)("maxRetries %i ends after %s", async ([maxRetries, words, attempts], { ports }) => {
    const { error, times } = await fail(ports, () => new Error("down"), { maxRetries });
    expect([error.message, times.length]).toEqual([`Step "charge" failed after ${words}: down`, attempts]);
  });

  test.for([
    [undefined, "1 retry"],
    [{}, "1 retry"],
    [{ maxRetries: 2 }, "2 retries"],
  ] as const)(
    "a function's own maxRetries, with options %j, gives %s",
    async ([options, words], { workflow, clock }) => {
      const charge = Object.assign(() => Promise.reject(new Error("down")), { maxRetries: 1 });
      await expect(clock.run(workflow.step("charge", charge, options))).rejects.toThrow(words);
    },
  );

  test("a backoff of the attempt squared waits 1, 4, 9, 16 and 25 s", async ({ ports, workflow }) => {
    const backOff = () =>
      workflow.retryableError("busy", { retryAfter: workflow.getStepMetadata().attempt ** 2 * 1000 });
    const { error, times } = await fail(ports, backOff, { maxRetries: 5 });
    expect(times).toEqual([0, 1000, 5000, 14_000, 30_000, 55_000]);
    expect(retryDelayOf(error.cause)).toBe(36_000);
  });

  test.for([
    [0, 1000],
    [1000, 1000],
    [1001, 2000],
    ["2s", 2000],
    [new Date(0), 1000],
    [new Date("2030-01-02"), 86_400_000],
  ] as const)("retryAfter %s waits %i ms", async ([retryAfter, ms], { ports, workflow }) => {
    const { times } = await fail(ports, () => workflow.retryableError("busy", { retryAfter }), {
      maxRetries: 1,
    });
    expect(times).toEqual([0, ms]);
  });

  test.for(["2001-01-01", "2100-01-01", Date.now()])(
    "the SDK's error, thrown directly, waits its delay when the clock starts at %s",
    async (now) => {
      const ports = createFakePorts({ now });
      const { times } = await fail(ports, () => new RetryableError("busy", { retryAfter: "2d" }), {
        maxRetries: 2,
      });
      expect(times).toEqual([0, 172_800_000, 345_600_000]);
    },
  );

  test("the SDK's error may take its Date from the virtual clock", async () => {
    const ports = createFakePorts({ now: "2100-01-01" });
    const retryAfter = () => new Date(ports.clock.now() + 5000);
    const { times } = await fail(ports, () => new RetryableError("busy", { retryAfter: retryAfter() }));
    expect(times).toEqual([0, 5000, 10_000, 15_000]);
  });

  test("the port's error keeps to virtual time when that starts at the real time", async () => {
    const ports = createFakePorts({ now: Date.now() });
    const { times } = await fail(ports, () => ports.workflow.retryableError("busy", { retryAfter: "1h" }));
    expect(times).toEqual([0, 3_600_000, 7_200_000, 10_800_000]);
  });

  test.for([{ name: "RetryableError" }, { retryAfter: new Date("2031-01-01") }])(
    "an error that only has %o waits the usual second",
    async (fields, { ports }) => {
      const { times } = await fail(ports, () => Object.assign(new Error("busy"), fields), { maxRetries: 1 });
      expect(times).toEqual([0, 1000]);
    },
  );

  test.for([
    ["down", "down"],
    [{ status: 500 }, '{"status":500}'],
    [{ name: "AbortError" }, '{"name":"AbortError"}'],
    [5n, "5"],
    [undefined, "undefined"],
  ])("a thrown %o is described as %s", async ([thrown, words], { ports }) => {
    const { error } = await fail(ports, () => thrown, { maxRetries: 0 });
    expect([error.message, error.cause]).toEqual([`Step "charge" failed after 0 retries: ${words}`, thrown]);
    expect(error.stack).toMatch(/^FatalError: Step/);
  });

  test("an error that cannot cross is retried after five seconds, even if fatal, and then lost", async ({
    ports,
  }) => {
    const thrown = () => Object.assign(new FatalError("no"), { cause: new WeakMap() });
    const { error, times } = await fail(ports, thrown, { maxRetries: 1 });
    expect([times, ports.clock.monotonic()]).toEqual([[0, 5000], 10_000]);
    expect(error).toStrictEqual(new FatalError('Step "charge" exceeded max retries (1 retry)'));
  });

  test("the wait is named among the timers", async ({ workflow, clock }) => {
    void workflow.step("charge", () => Promise.reject(new Error("down")), { maxRetries: Infinity })();
    await clock.advance(10_000);
    expect(clock.pending).toEqual([{ source: "retry of step.charge", ms: 1000, dueIn: 1000 }]);
  });
});

describe("fatal errors", () => {
  test("one runs once, and arrives unwrapped", async ({ ports, workflow }) => {
    const { error, times } = await fail(ports, () => workflow.fatalError("no"));
    expect([error, times]).toStrictEqual([new FatalError("no"), [0]]);
  });

  test.for([
    new DOMException("stopped", "AbortError"),
    Object.assign(new Error("stopped"), { name: "AbortError" }),
  ])("an AbortError becomes one", async (thrown, { ports }) => {
    const { error, times } = await fail(ports, () => thrown);
    expect([error, error.stack, times]).toStrictEqual([
      new FatalError("Aborted: stopped"),
      thrown.stack,
      [0],
    ]);
  });

  test("so is sleeping in a step", async ({ workflow }) => {
    await expect(workflow.step("nap", () => workflow.sleep("1s"))()).rejects.toMatchObject({
      name: "NotInWorkflowContextError",
      message:
        "`sleep()` can only be called inside a workflow function\n╰▶ docs: https://workflow-sdk.dev/docs/api-reference/workflow/sleep",
    });
  });
});

describe("metadata", () => {
  test("stays apart in concurrent steps, and keeps its id and start over attempts", async ({
    workflow,
    clock,
    journal,
  }) => {
    workflow.setStep({ attempt: 9 });
    const seen: Record<string, unknown[]> = { slow: [], quick: [] };
    const work = async (ms: number) => {
      await clock.sleep(ms);
      const { stepName, stepId, stepStartedAt, attempt } = workflow.getStepMetadata();
      seen[stepName]!.push([stepId, stepStartedAt.getTime(), attempt]);
      stepStartedAt.setTime(0);
      return stepId;
    };
    const [slow, quick] = [workflow.step("slow", work), workflow.step("quick", work)];
    journal.on(slow).rejects(new Error("down"), { times: 1, afterEffect: true });
    await clock.advance(7);
    const start = clock.now();
    const [slowId, quickId] = await clock.run(() => Promise.all([slow(500), quick(100)]));
    expect(seen).toEqual({
      slow: [
        [slowId, start, 1],
        [slowId, start, 2],
      ],
      quick: [[quickId, start, 1]],
    });
    expect(slowId).not.toBe(quickId);
    expect(workflow.getStepMetadata().attempt).toBe(9);
  });

  test("of one fake does not show in another", async ({ workflow }) => {
    const other = createFakePorts().workflow;
    expect(await workflow.step("charge", () => other.getStepMetadata().stepName)()).toBe("step");
  });
});

describe("calling", () => {
  test("each attempt gets its own copy of the arguments, and the caller a copy of the result", async ({
    workflow,
    clock,
    journal,
  }) => {
    const [list, kept] = [[0], { id: 1 }];
    const step = workflow.step("push", (numbers: number[]) => ({ length: numbers.push(1), kept }));
    journal.on(step).rejects(new Error("down"), { times: 1, afterEffect: true });
    const result = await clock.run(() => step(list));
    expect([result, list]).toEqual([{ length: 2, kept }, [0]]);
    expect(result.kept).not.toBe(kept);
  });

  test("arguments are read when the caller next waits", async ({ workflow }) => {
    const list = [0];
    const result = workflow.step("echo", (numbers: number[]) => numbers)(list);
    list.push(1);
    expect(await result).toEqual([0, 1]);
  });

  test("a port as an argument fails before any attempt", async ({ workflow, clock }) => {
    const step = workflow.step("log", (_port: unknown) => {});
    const error = await step({ now: clock.now }).catch((thrown) => thrown);
    expect([error.constructor, error.name]).toEqual([Error, "SerializationError"]);
    expect(error.message).toMatch(/^Failed to serialize step arguments at path ".args\[0].now"/);
    expect(step).not.toHaveBeenCalled();
  });

  test("a result that cannot cross fails with no retry", async ({ workflow }) => {
    await expect(workflow.step("leak", () => () => {})()).rejects.toThrow(
      "Failed to serialize step return value\n",
    );
  });

  test("this crosses too", async ({ workflow }) => {
    const self = workflow.step("self", function (this: unknown) {
      return this;
    });
    expect([await self(), await self.call(globalThis)]).toEqual([null, null]);
    expect(await { self, id: 1 }.self()).toEqual({ self, id: 1 });
    await expect({ self, sleep: workflow.sleep }.self()).rejects.toThrow('at path ".thisVal.sleep"');
  });

  test("inside a step, another step is an ordinary function", async ({ workflow }) => {
    const inner = workflow.step("inner", (callback: () => string) => callback());
    const outer = workflow.step("outer", () => inner(() => workflow.getStepMetadata().stepName));
    expect(await outer()).toBe("outer");
  });

  test("a step keeps its function's types", ({ workflow }) => {
    const echo = workflow.step("echo", <T>(value: T) => [value]);
    expectTypeOf(() => echo("a" as string)).returns.toEqualTypeOf<Promise<string[]>>();
  });

  test.for([[() => {}], ["", () => {}], [5, () => {}], ["charge"]])(
    "a step needs a name and a function: %o",
    (args, { workflow }) => {
      expect(() => Reflect.apply(workflow.step, undefined, args)).toThrow(
        new TypeError('workflow.step takes a name and a function, as in workflow.step("charge", charge).'),
      );
    },
  );

  test.for([{ retries: 1 }, { maxRetries: -1 }, { maxRetries: 1.5 }])(
    "a step refuses the options %o",
    (options, { workflow }) => {
      expect(() => workflow.step("charge", () => {}, options as never)).toThrow(
        /^The options of workflow.step.*"(retries|maxRetries)"/,
      );
    },
  );
});

describe("the journal", () => {
  test("has each attempt, with secrets masked", async ({ workflow, clock, journal }) => {
    const logIn = workflow.step("logIn", (user: string, password: string) => user.length + password.length);
    journal.on(logIn).rejects(new Error("down"), { times: 1 });
    await clock.run(() => logIn("ada", "hunter22"));
    expect(journal.timeline()).toBe(
      '+0ms  step.logIn("ada", ***) ✗ Error: down\n+1s   step.logIn("ada", ***) → 11',
    );
    expect(logIn).toHaveBeenCalledTimes(2);
  });

  test("has one attempt of a step that fails on a problem, even one that it wraps", async ({
    workflow,
    http,
    journal,
  }) => {
    const ping = workflow.step("ping", () =>
      http.fetch("https://api.test/ping").catch(() => Promise.reject(new RetryableError("Busy"))),
    );
    await expect(ping()).rejects.toThrow("No route for GET https://api.test/ping");
    expect(ping).toHaveBeenCalledTimes(1);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });

  test("has every attempt of a step that fails after an earlier problem", async ({ ports }) => {
    await expect(ports.http.fetch("https://api.test/ping")).rejects.toThrow("No route");
    expect((await fail(ports, () => new Error("down"))).times).toHaveLength(4);
    expect(ports.journal.takeProblems()).toHaveLength(1);
  });

  test("does not mind a step that lost a race", async ({ workflow, clock, journal }) => {
    const slow = workflow.step("slow", () => clock.sleep(60_000));
    await clock.run(() => Promise.race([slow(), workflow.sleep("5s")]));
    expect([clock.monotonic(), journal.takeProblems()]).toEqual([5000, []]);
  });

  test("offers explorers an interruption after the work, which runs the step again", async ({
    workflow,
    clock,
    journal,
  }) => {
    const faults: string[][] = [];
    portOf(workflow)!.engine.attach({
      gate: (call) =>
        call.owner.port.traits
          .faults?.(call)
          .slice(faults.length)
          .map(
            ({ name, description, strike }) => (
              faults.push([name, description]),
              { isAsync: true, pass: strike }
            ),
          )[0],
    });
    let charges = 0;
    const charge = workflow.step("charge", () => ++charges);
    expect(await clock.run(charge)).toBe(2);
    expect(faults).toEqual([
      ["interrupted", "the step did its work, and was interrupted before its result was saved"],
    ]);
    expect(journal.timeline()).toContain("✗ Error: The step was interrupted before its result was saved");
  });
});

test.for([
  ["a Request", () => new Request("https://a.test", { method: "POST", body: "whole" })],
  ["a Response", () => new Response("whole")],
  ["a stream", () => ({ body: new Response("whole").body })],
] as const)("every attempt reads the body of %s from its start", async ([, make], { workflow, clock }) => {
  const read: string[] = [];
  const step = workflow.step("read", async ({ body }: { body: ReadableStream | null }) => {
    if (read.push(await new Response(body).text()) < 3) throw new Error("again");
  });
  await clock.run(() => step(make()));
  expect(read).toEqual(["whole", "whole", "whole"]);
});
