import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../support/run.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "matchers-"));
let tarball: string;

beforeAll(() => {
  copyTarball(home);
  tarball = join(home, readdirSync(home)[0]!);
});
afterAll(() => rmSync(home, { recursive: true }));

test.for(["3.2", "4", "5"])("the matchers run and compile on Vitest %s", async (version) => {
  const project = new Project(join(home, version));
  await project.install("npm", [
    tarball,
    `vitest@${version}`,
    "typescript@7",
    "@types/node@22",
    "ts-pattern",
    "zod",
  ]);
  project.write(
    "matchers.test.ts",
    readFileSync(join(ROOT, "tests/package/fixtures/matchers.case.ts"), "utf8"),
  );
  expect(await project.vitest()).toMatch(/Tests +2 passed/);
  expect(await project.typecheck()).toMatchObject({ output: "", code: 0 });
});
