import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { bin, succeed } from "../../support/run.js";

export const CLEAN = 'import { test } from "stillport/vitest"; test("passes", () => {});';
export const PLAIN = 'import { test } from "vitest"; test("passes", () => {});';

/** A vitest.config.ts, from the text of the options for `testProjects`, for `test` and for Vite. */
export const config = (options = "", test = "", vite = ""): Record<string, string> => ({
  "vitest.config.ts": `
    import { testProjects } from "stillport/config";
    import { defineConfig } from "vitest/config";
    export default defineConfig({ test: { projects: testProjects(${options}), ${test} }, ${vite} });`,
});

/** Each file that Vitest would run, after its project's name. */
export async function list(directory: string, ...args: string[]): Promise<string[]> {
  await succeed(bin("vitest"), ["list", "--filesOnly", "--json=listed.json", ...args], directory);
  const listed: { file: string; projectName: string }[] = JSON.parse(
    readFileSync(join(directory, "listed.json"), "utf8"),
  );
  return listed.map(({ file, projectName }) => `${projectName}: ${relative(directory, file)}`).sort();
}

/** Runs the tests, which must pass, and gives each file that ran. */
export async function pass(directory: string, ...args: string[]): Promise<string[]> {
  const reporters = ["--reporter=default", "--reporter=json", "--outputFile=ran.json"];
  await succeed(bin("vitest"), ["run", ...reporters, ...args], directory);
  const results: { name: string }[] = JSON.parse(
    readFileSync(join(directory, "ran.json"), "utf8"),
  ).testResults;
  return results.map(({ name }) => relative(directory, name)).sort();
}
