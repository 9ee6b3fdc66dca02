// Needs the npm registry. Libraries that take an `fs` give the same results on a real disk and through toNodeFs.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "stranger-"));
const project = new Project(join(home, "project"));

beforeAll(async () => {
  copyTarball(home);
  const tarball = readdirSync(home).find((name) => name.endsWith(".tgz"))!;
  const vitest = Number.parseInt(process.versions.node) < 22 ? "vitest@4" : "vitest@5";
  const libraries = ["isomorphic-git", "glob", "fast-glob", "webpack", "jsdom"];
  await project.install("npm", [join(home, tarball), vitest, "typescript", "@types/node@22", ...libraries]);
  for (const name of ["libraries.test.ts", "jsdom.test.ts"]) {
    project.write(name, readFileSync(new URL(`fs-libraries/${name}.txt`, import.meta.url), "utf8"));
  }
});
afterAll(() => rmSync(home, { recursive: true }));

test("isomorphic-git, glob, fast-glob and webpack agree on both disks, and jsdom's bytes are taken", async () => {
  expect(await project.vitest()).toMatch(/Tests.*5 passed/);
});

test("their types take what toNodeFs gives", async () => {
  expect(await project.typecheck()).toEqual({ code: 0, output: "" });
});
