import { expect, test } from "vitest";
import { createFakePorts } from "./index.js";

test("a misspelt option is refused", () => {
  expect(() => createFakePorts({ file: {} } as never)).toThrow(
    'The options of createFakePorts cannot have "file". Use any of now, seed, files, env, limits, real.',
  );
});

test("a misspelt or senseless limit is refused", () => {
  expect(() => createFakePorts({ limits: { call: 1 } as never })).toThrow(
    'The option `limits` cannot have "call". Use any of calls, failedCalls, heap, timers, stuckMs, realWaitMs, realWorkMs.',
  );
  expect(() => createFakePorts({ limits: { timers: 0 } })).toThrow(
    'The option `limits`: "timers" must be a number above 0, or Infinity.',
  );
});

test("a limit given as text is refused", () => {
  expect(() => createFakePorts({ limits: { timers: "5" as never } })).toThrow("must be a number above 0");
});

test("a limit that is undefined keeps its default", async () => {
  const { clock } = createFakePorts({ limits: { timers: undefined } });
  expect(await clock.run(() => clock.sleep(1).then(clock.monotonic))).toBe(1);
});
