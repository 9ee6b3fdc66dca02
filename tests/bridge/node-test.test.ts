import { expect, test } from "vitest";
import { succeed } from "../support/run.js";

const SCRIPT = `
  import "./src/bridge/index.ts";
  import { mock } from "node:test";
  import { createFakePorts } from "./src/fakes/index.ts";
  mock.timers.enable({ apis: ["setTimeout", "Date"], now: 7 });
  const mocked = Date.now();
  mock.timers.reset();
  const later = () => new Promise((done) => setTimeout(() => done(new Date()), 60_000));
  console.log("saw", mocked, await createFakePorts().clock.run(later));`;

test("the mock timers of node:test take over, and then give way to the bridge again", async () => {
  const flags = ["--import", "tsx", "--input-type=module"];
  expect(await succeed(process.execPath, [...flags, "-e", SCRIPT], undefined, { VITEST: "" })).toContain(
    "saw 7 2030-01-01T00:01:00.000Z",
  );
});
