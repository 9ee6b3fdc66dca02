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

const HIDDEN = `
  import { expect, test } from "stillport/vitest";
  import { next, put } from "./helper";
  test("starts clean, and leaves a mess that no reading of this file shows", () => {
    const { DEFAULT, LEAK } = process.env;
    expect([DEFAULT, LEAK, typeof fetch, Date.now() > 1, next()]).toEqual(["set", undefined, "function", true, 1]);
    put(process.env, { DEFAULT: "changed", LEAK: "yes" });
    put([globalThis][0], { fetch: 1 });
    put(Date, { now: () => 1 });
    new Headers();
    put(process, { cwd: process.cwd.bind(process) });
  });`;
const FORCED = `
  import { expect, test } from "stillport/vitest";
  import "./registry";
  const before = globalThis.early;
  globalThis.early = 1;
  process.stderr.write("shared by " + process.pid + "\\n");
  test("keeps what an import added", () => expect([before, globalThis.registry]).toEqual([undefined, {}]));`;

/** Pairs of files that pass in one worker only if each is cleared up after. The `forced-` ones need `share`. */
export const LEAKING: Record<string, string> = {
  "setup.ts": 'process.env.DEFAULT ??= "set";',
  "helper.ts": "let n = 0; export const next = () => ++n, put = (to, fields) => Object.assign(to, fields);",
  "registry.ts": "globalThis.registry = {}; export {};",
  "hidden-1.test.ts": HIDDEN,
  "hidden-2.test.ts": HIDDEN,
  "forced-1.test.ts": FORCED,
  "forced-2.test.ts": FORCED,
};
