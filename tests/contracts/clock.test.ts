import { createSystemClock } from "stillport/adapters";
import { clockContract } from "stillport/contracts";
import { expect, test } from "vitest";
import { succeed } from "../support/run.js";

test.for(clockContract)("on the system clock, $name", ({ run }) => run(createSystemClock()));

/** Runs a script with the collector at hand, and gives what it printed. */
const withCollector = (script: string) =>
  succeed(process.execPath, [
    "--expose-gc",
    "--import",
    "tsx",
    "--input-type=module",
    "-e",
    `import { createSystemClock } from "./src/adapters/clock.ts"; const clock = createSystemClock(); ${script}`,
  ]);

test("a timeout is kept until it fires, an endless one is not, and neither keeps the process alive", async () => {
  const output = await withCollector(`
    const joined = AbortSignal.any([clock.timeout(200)]);
    const endless = new WeakRef(clock.timeout(Infinity));
    clock.timeout(2 ** 40);
    await clock.sleep(1);
    gc();
    await clock.sleep(250);
    console.log(joined.reason?.name + " " + endless.deref());`);
  expect(output.trim()).toBe("TimeoutError undefined");
});
