import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useWorkspace } from "../config/workspace.js";
import { ROOT } from "../../support/run.js";
import { lint } from "./oxlint.js";

const project = useWorkspace();
const OUR_LINT = Object.fromEntries(
  [".oxlintrc.json", "oxlint.json", "scripts/lint-layers.js"].map((path) => [
    path,
    readFileSync(join(ROOT, path), "utf8"),
  ]),
);

const WRONG = {
  "src/ports/a.ts": 'export type { A } from "../engine/a.js";',
  "src/ports/b.ts": 'export type A = import("../fakes/a.js").A;',
  "src/port-logic/a.ts": 'export * from "../adapters/a.js";',
  "src/adapters/a.ts": 'await import("../fakes/fs/index.js");',
  "src/engine/a.ts": 'export * from "../ports/fs.js";',
  "src/fakes/fs/a.ts": 'export * from "../../contracts/fs.js";',
  "src/fakes/fs/b.ts": 'export * from "stillport/adapters";',
  "src/fakes/fs/a.test.ts": 'import "../../../tests/support/run.js";',
  "src/assertions/a.ts": 'export type { Matchers } from "vitest";',
  "src/config/a.ts": 'export { defineConfig } from "vitest/config";',
  "src/fakes/fs/d.ts": 'export * from "../../engine/values/a.js";',
  "src/engine/time/a.ts": 'export * from "../pipeline/a.js";',
  "src/unplanned/a.ts": 'export * from "./b.js";',
};
const RIGHT = {
  "src/adapters/b.ts": 'export * from "../port-logic/a.js";',
  "src/fakes/fs/c.ts": 'export * from "../../engine/index.js"; export * from "../load.js";',
  "src/fakes/fs/b.test.ts":
    'import "vitest"; import "../../vitest/index.js"; import "../../contracts/fs.js";',
  "src/engine/pipeline/a.ts": 'export * from "../time/a.js";',
  "src/config/b.ts": 'export type { Plugin } from "vitest/config";',
  "src/vitest/a.ts": 'export { test } from "vitest";',
};

test("this repo's lint catches each import that points the wrong way, and no other", async () => {
  const findings = await lint(project({ ...OUR_LINT, ...WRONG, ...RIGHT }));
  expect(findings.map(({ file, rule }) => `${file} ${rule}`).sort()).toEqual(
    Object.keys(WRONG)
      .map((file) => `${file} layers(direction)`)
      .sort(),
  );
});
