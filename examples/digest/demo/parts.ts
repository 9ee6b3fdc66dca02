// The parts of the demo are tests, because Vitest is what compiles the workflow.
import { describe, test } from "stillport/vitest";
import { sweep, underFakes } from "./fakes.js";
import { heading } from "./print.js";
import { inProduction } from "./production.js";

describe("on real things", () => {
  test.override({ portOptions: { real: true } });
  test("production", () => {
    heading("1. With the production adapters");
    return inProduction();
  });
});

test("fakes", ({ ports }) => {
  heading("2. The same code under fakes");
  return underFakes(ports);
});

test("sweep", () => {
  heading("3. A sweep finds a bug");
  return sweep();
});
