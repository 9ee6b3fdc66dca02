// The runner's hooks on the Vitests that `npm test` never meets.
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "scope-"));
const FIXTURES = join(ROOT, "tests/tools/vitest/fixtures");

beforeAll(() => copyTarball(home));
afterAll(() => rmSync(home, { recursive: true }));

test.for(["3.2", "4.0"])("a scope reaches each test's hooks and fixtures on Vitest %s", async (version) => {
  const tarball = readdirSync(home).find((name) => name.endsWith(".tgz"))!;
  const project = new Project(join(home, version));
  await project.install("npm", [join(home, tarball), `vitest@${version}`]);
  cpSync(join(FIXTURES, "scope.case.ts"), join(project.dir, "scope.test.ts"));
  cpSync(join(FIXTURES, "imported.ts"), join(project.dir, "imported.ts"));
  expect(await project.vitest()).toMatch(/Tests +14 passed/);
});
