import { describe } from "vitest";
import { getRun, resumeHook, start } from "workflow/api";
import { withPorts } from "stillport/context";
import { runInScope } from "../../src/scope/storage.js";
import { expect, test } from "stillport/vitest";
import { createFakePorts, type FakePorts } from "stillport/fakes";
import { bank } from "./bank.fixture.js";
import {
  approval,
  attempt,
  charge,
  deposit,
  escrow,
  instalments,
  order,
  pay,
  postscript,
  reserve,
  takeOver,
  weekly,
} from "./shop.fixture.js";

const resultOf = async (started: Promise<{ returnValue: Promise<unknown> }>) => (await started).returnValue;

test("a stream loses what is written after it was closed", async ({ clock }) => {
  const run = await start(postscript, []);
  await clock.run(() => run.returnValue);
  const reader = run.readable.getReader();
  expect([await reader.read(), await reader.read()]).toEqual([
    { done: false, value: "before" },
    { done: true },
  ]);
});

describe("steps", () => {
  test("reach the test's context ports and fetch, and are calls in its journal", async ({
    http,
    journal,
  }) => {
    http.post("https://stock.test/lamp", { text: "reserved" });
    journal.on(bank.charge).resolves("paid");
    expect(await resultOf(start(order, ["lamp", 900]))).toEqual(["reserved", "paid"]);
    expect(journal).toHaveCalledInOrder([reserve, http.fetch, charge, bank.charge]);
    expect(journal.calls.map(({ port, method }) => `${port}.${method}`)).toEqual([
      "step.reserve",
      "http.fetch",
      "step.charge",
      "bank.charge",
    ]);
  });

  test("can be scripted, and each attempt counts", async ({ clock, journal }) => {
    journal.on(reserve).resolves("held");
    journal.on(charge).resolves("paid");
    journal.on(charge).rejects(new Error("Busy"), { times: 2 });
    expect(await clock.run(() => resultOf(start(order, ["lamp", 900])))).toEqual(["held", "paid"]);
    expect(charge).toHaveBeenCalledTimes(3);
    expect(clock.monotonic()).toBe(2000);
  });

  test("can be called directly, with the metadata that the test sets", async ({ workflow }) => {
    expect(await attempt()).toBe(1);
    workflow.setStep({ attempt: 3 });
    expect(await attempt()).toBe(3);
  });

  test("keep the ports that the run was started with", async ({ clock }) => {
    const run = await withPorts({ bank: { charge: async () => "other bank" } }, () => start(pay, [1, true]));
    expect(await clock.run(() => run.returnValue)).toBe("other bank");
  });
});

describe("time", () => {
  test("a week's sleep takes a week on the clock, while a stream is open at both ends", async ({
    clock,
    journal,
  }) => {
    const run = await start(weekly, []);
    const reader = run.getReadable<string>().getReader();
    expect(await reader.read()).toEqual({ done: false, value: "before" });
    expect(await clock.run(() => run.returnValue)).toMatch(/^2030-01-08T00:00:0/);
    expect(await reader.read()).toEqual({ done: false, value: "after" });
    expect(journal.calls.map(({ port, method }) => `${port}.${method}`)).toEqual([
      "step.announce",
      "workflow.sleep",
      "step.announce",
    ]);
  });

  test("a sleep is one call in the journal, however often the run is replayed", async ({
    clock,
    journal,
    workflow,
  }) => {
    journal.on(bank.charge).resolves("paid");
    await clock.advance(500);
    expect(await clock.run(() => resultOf(start(deposit, ["box"])))).toBe("expired");
    expect(workflow).toHaveSlept([14 * 86_400_000]);
    expect(clock).toHaveSlept([14 * 86_400_000]);
    expect(workflow.sleep).toHaveResolvedTimes(1);
    expect(journal.timeline()).toContain("+500ms  workflow.sleep(1209600000)");
  });

  test("a run sleeps until the clock is advanced far enough", async ({ clock, journal }) => {
    journal.on(bank.charge).resolves("paid");
    const run = await start(pay, [1, true]);
    await clock.advance(3_599_999);
    expect(await run.status).toBe("running");
    await clock.advance(1);
    expect(await run.status).toBe("completed");
  });

  test("stands still through a long run of steps", async ({ clock }) => {
    await clock.run(() => resultOf(start(instalments, [250])));
    expect(clock.monotonic()).toBe(0);
  });

  test("a cancelled run leaves no timer", async ({ clock }) => {
    const run = await start(pay, [1, true]);
    await clock.advance(0);
    expect(clock.pending).toHaveLength(1);
    await run.cancel();
    expect(clock.pending).toEqual([]);
  });
});

describe("a run that its test leaves unfinished", () => {
  let left: FakePorts;

  test("is no problem", async ({ ports }) => {
    left = ports;
    await start(pay, [1, true]);
    await ports.clock.advance(0);
  });

  test("never takes another step", async () => {
    await left.clock.advance(7_200_000);
    expect(left.journal.calls.map(({ method }) => method)).toEqual(["sleep"]);
  });
});

describe("hooks", () => {
  test.concurrent.for(["Ada", "Bob"])("a token is one test's own: %s", async (name, { workflow }) => {
    const { runId, returnValue } = await start(approval, ["same"]);
    expect(await workflow.waitForHook("same")).toEqual({ token: "same", runId, isWebhook: false });
    expect(workflow.openHooks()).toHaveLength(1);
    await resumeHook("same", name);
    expect(await returnValue).toBe(name);
    expect(workflow.openHooks()).toEqual([]);
  });

  test("waitForHook lets the run go idle, and moves no time", async ({ clock, journal, workflow }) => {
    journal.on(bank.charge).resolves("paid");
    const run = await start(deposit, ["box"]);
    await workflow.waitForHook();
    expect(bank.charge).toHaveResolvedTimes(2);
    await resumeHook("box", "returned");
    expect([await run.returnValue, clock.monotonic()]).toEqual(["returned", 0]);
  });

  test("waitForHook under clock.run returns before the deadline", async ({ clock, journal, workflow }) => {
    journal.on(bank.charge).resolves("paid");
    const result = await clock.run(async () => {
      const run = await start(deposit, ["box"]);
      await resumeHook((await workflow.waitForHook()).token, "returned");
      return run.returnValue;
    });
    expect(result).toBe("returned");
  });

  test("a token can be taken by force", async ({ clock }) => {
    const first = await start(approval, ["seat"]);
    await clock.advance(0);
    const second = await start(takeOver, ["seat"]);
    await clock.advance(0);
    await resumeHook("seat", "mine");
    expect([await second.returnValue, await first.status]).toEqual(["mine", "failed"]);
  });
});

describe("a step's unscripted call, with nobody moving the clock", () => {
  const UNSCRIPTED = "bank.charge(100";

  test("fails the run, and whoever waits for its hook or its stream", async ({ journal, workflow }) => {
    const run = await start(escrow, ["box"]);
    await Promise.all(
      [run.returnValue, workflow.waitForHook(), run.getReadable().getReader().read()].map((wait) =>
        expect(wait).rejects.toThrow(UNSCRIPTED),
      ),
    );
    expect(charge).toHaveBeenCalledTimes(1);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
  });

  test("fails a later wait too, until the test takes the problem", async ({ clock, journal, workflow }) => {
    await start(escrow, ["first"]);
    await clock.advance(0);
    await expect(workflow.waitForHook("first")).rejects.toThrow(UNSCRIPTED);
    journal.takeProblems();
    journal.on(bank.charge).resolves("paid");
    await start(escrow, ["second"]);
    expect(await workflow.waitForHook()).toMatchObject({ token: "second" });
  });
});

describe("failures", () => {
  test("a run that waits for ever names its hook", async () => {
    const { clock } = createFakePorts({ limits: { stuckMs: 20 } });
    await expect(clock.run(() => resultOf(start(approval, ["order:7"])))).rejects.toThrow(
      'the hook "order:7", open until resumeHook is given its token\n  a run of approval',
    );
  });

  test("a workflow function's error points at its line", async () => {
    const { cause } = await resultOf(start(pay, [0, true])).then(undefined, (error) => error);
    expect(cause.stack).toMatch(/at pay \(.*shop\.fixture\.ts\S*:33:/);
  });

  test("a workflow that was never imported is refused by start", async () => {
    await expect(start({ workflowId: "workflow//./other//run" }, [])).rejects.toThrow(
      "The workflow workflow//./other//run is not loaded. Import its file",
    );
  });

  test("a call outside any test is refused", async () => {
    await expect(runInScope(undefined, () => getRun("wrun_1").status)).rejects.toThrow(
      "this call is outside any",
    );
  });
});
