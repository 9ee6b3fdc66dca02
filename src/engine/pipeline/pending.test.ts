import { expect, test } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { engineOf } from "../index.js";
import { describeWaiting } from "./pending.js";

test("time is not blamed outright while a port waits for something else", () => {
  const { clock, journal, workflow } = createFakePorts();
  clock.timeout(1000);
  void workflow.waitForHook("approval");
  const words = describeWaiting(engineOf(journal)!);
  expect(words).toMatch(
    /no run has such a hook\nIf the test waits for a timer, wrap .* rest of this list\.$/,
  );
});
