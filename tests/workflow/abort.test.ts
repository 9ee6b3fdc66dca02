// Apart from explorers.test.ts, which also runs on Workflow 4, whose sandbox has no AbortController.
import { exploreSchedules, type Scenario } from "stillport/explore";
import { expect, test } from "stillport/vitest";
import { start } from "workflow/api";
import { shortWatch } from "./shop.fixture.js";

test("a delay does not fail a step that handles its own abort", async () => {
  const scenario: Scenario = () => ({
    act: async () => (await start(shortWatch, [])).returnValue,
    check: (outcome) => expect(outcome).toEqual({ ok: true, value: "stopped" }),
  });
  expect(await exploreSchedules(scenario, { seeds: 3 })).toMatchObject({ stoppedShort: false });
});
