import { expect, test } from "vitest";
import { exploreSchedules, type Scenario, sweepFaults } from "./index.js";
import { Progress } from "./progress.js";
import { letRealTimePass } from "./real-time.js";
import { apiOf, errorOf } from "./scenarios.fixture.js";

/** Its signal aborts during the fourth run. */
function interrupted(reason: unknown, check = (_outcome: { ok: boolean }) => true) {
  const controller = new AbortController();
  let runs = 0;
  const scenario: Scenario = (ports) => {
    const api = apiOf(ports);
    if (++runs === 4) controller.abort(reason);
    return { act: () => api.get().then(api.put, api.put), check };
  };
  return { scenario, signal: controller.signal, runs: () => runs };
}

const ADVICE = "Give the test a longer timeout, or narrow the exploration.";

test("an exploration stops with its test, whose error says how far it came", async () => {
  const reason = new Error("Timed out.");
  const { scenario, signal, runs } = interrupted(reason);
  expect(await errorOf(exploreSchedules(scenario, { signal }))).toBe(reason);
  expect(reason.message).toBe(
    `Timed out.\n\nexploreSchedules is at run 4 of about 202, with 0 failures so far. ${ADVICE}`,
  );
  expect(runs()).toBe(4);
});

test.each([
  [{}, 6],
  [{ depth: 2 as const }, 8],
  [{ maxRuns: 5 }, 5],
])("a sweep with %j expects %i runs", async (options, planned) => {
  const { scenario, signal } = interrupted(new Error("Timed out."));
  await expect(sweepFaults(scenario, { signal, ...options })).rejects.toThrow(
    `at run 4 of about ${planned},`,
  );
});

test("the test's error holds the failures so far", async () => {
  const reason = new Error("Timed out.");
  let checks = 0;
  const { scenario, signal } = interrupted(reason, () => ++checks < 3);
  await errorOf(sweepFaults(scenario, { signal }));
  expect(reason.message).toMatch(
    /1 failure so far.*\n\nsweepFaults found a failure:[^]*api.get#1:fails-before" }$/,
  );
});

test("before the clean runs are over, no total is known", async () => {
  const controller = new AbortController();
  const sweep = sweepFaults((ports) => ({ act: apiOf(ports).get }), { signal: controller.signal });
  controller.abort(new Error("Timed out."));
  await expect(sweep).rejects.toThrow("sweepFaults is at run 1, with 0 failures so far.");
});

test("a reason that is no error is passed on as it is", async () => {
  const { scenario, signal } = interrupted("cancelled");
  await expect(sweepFaults(scenario, { signal })).rejects.toBe("cancelled");
});

test("an exploration that is over leaves the signal alone", async () => {
  const controller = new AbortController();
  await sweepFaults((ports) => ({ act: apiOf(ports).get }), { signal: controller.signal });
  controller.abort(new Error("Timed out."));
  expect(controller.signal.reason.message).toBe("Timed out.");
});

test("progress is shown again and again, until it is stopped", async () => {
  const lines: string[] = [];
  const progress = await new Promise<Progress>((resolve) => {
    const show = (line: string) => lines.push(line) === 2 && resolve(own);
    const own: Progress = new Progress(
      { progress: () => `line ${lines.length}`, failures: () => "", show },
      undefined,
      1,
    );
  });
  progress.stop();
  await letRealTimePass(3);
  expect(lines).toEqual(["line 0", "line 1"]);
});
