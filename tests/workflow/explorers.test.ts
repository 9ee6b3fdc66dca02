import { assertDeterministic, exploreSchedules, type Scenario, sweepFaults } from "stillport/explore";
import { expect, test } from "stillport/vitest";
import { getRun, resumeHook, start } from "workflow/api";
import { bank } from "./bank.fixture.js";
import { approval, pay } from "./shop.fixture.js";

/** A bank that takes each key once. */
function paying(isKeyed: boolean, runs = 1): Scenario {
  return ({ journal }) => {
    const charges = new Set<unknown>();
    const runIds: string[] = [];
    journal.provide(bank, { charge: async (_cents, key) => String(charges.add(key ?? {}).size) });
    const begin = async () => runIds.push((await start(pay, [900, isKeyed])).runId);
    const finish = () => Promise.all(runIds.map((id) => getRun(id).returnValue));
    return {
      act: () => Promise.all(Array.from({ length: runs }, begin)).then(finish),
      recover: finish,
      check: () => expect(charges.size).toBe(runs),
      snapshot: () => [...charges],
    };
  };
}

test("a sweep finds a step that charges again when it is interrupted", async () => {
  await expect(sweepFaults(paying(false), { only: "step" })).rejects.toThrow(
    "step.charge(900, false): the step did its work, and was interrupted",
  );
});

test("a sweep finds a step that charges again when its message is delivered twice", async () => {
  const replay = "step.charge#1:delivered-twice";
  await expect(sweepFaults(paying(false), { replay })).rejects.toThrow("expected 2 to be 1");
});

test("after a crash, waiting for the run delivers its message again", async () => {
  const replay = "step.charge#1:crash-after";
  await expect(sweepFaults(paying(false), { replay })).rejects.toThrow("expected 2 to be 1");
});

test("a sweep passes the same step with an idempotency key, through faults, repeats and crashes", async () => {
  expect(await sweepFaults(paying(true))).toMatchObject({ runs: 10 });
});

test("two runs at once each charge once", async () => {
  expect(await exploreSchedules(paying(true, 2), { seeds: 5 })).toMatchObject({ stoppedShort: false });
});

test("a run's ids are the same each time", async () => {
  await expect(assertDeterministic(paying(true))).resolves.not.toThrow();
});

test("the ids that the runtime draws leave the program's random values the same each time", async () => {
  const scenario: Scenario = ({ journal, workflow }) => ({
    async act() {
      journal.on(bank.charge).resolves("paid");
      await start(approval, ["token"]);
      await resumeHook((await workflow.waitForHook()).token, "yes");
      await bank.charge(900, crypto.getRandomValues(new Uint8Array(8)).join());
    },
  });
  await expect(assertDeterministic(scenario, { now: "2040-01-01" })).resolves.not.toThrow();
});
