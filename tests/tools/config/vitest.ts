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

/** A project whose `watch.js` edits files in watch mode. With an `include`, every project's globs match every file. */
export const WATCHED: Record<string, string> = {
  ...config("", 'include: ["*.test.ts"]'),
  "a.test.ts": `import "./helper"; ${CLEAN}`,
  "helper.ts": "export {};",
  "watch.js": `
      import { writeFileSync } from "node:fs";
      import { basename, resolve } from "node:path";
      import { startVitest } from "vitest/node";
      let ended = () => {};
      const reporter = { onTestRunEnd: (modules) => ended(modules) };
      // The file watcher is off and its events are sent by hand, so that each edit makes exactly one run.
      const vitest = await startVitest("test", [], { watch: true, reporters: [reporter] }, { server: { watch: { ignored: ["**"] } } });
      const show = (modules) => modules.map((each) => each.project.name + ": " + basename(each.moduleId)).sort().join(", ");
      async function edit(event, files) {
        const run = new Promise((done) => (ended = done));
        for (const [name, text] of Object.entries(files)) {
          writeFileSync(name, text);
          vitest.vite.watcher.emit(event, resolve(name));
        }
        console.log("ran", show(await run));
      }
      await edit("add", { "b.real.e2e.test.ts": ${JSON.stringify(CLEAN)}, "b.test.ts": ${JSON.stringify(CLEAN)} });
      await edit("add", { "c.test.ts": ${JSON.stringify(PLAIN)} });
      await edit("change", { "helper.ts": ${JSON.stringify("globalThis.fetch = null; export {};")} });
      await edit("change", { "c.test.ts": ${JSON.stringify(CLEAN)} });
      await edit("add", { "d.integration.test.ts": ${JSON.stringify(CLEAN)} });
      const rerun = new Promise((done) => (ended = done));
      await vitest.rerunFiles();
      console.log("ran", show(await rerun));
      console.log("ran", show(vitest.state.getTestModules()));
      await vitest.close();`,
};

const ALL = "integration: d.integration.test.ts, unit-isolated: a.test.ts, unit: b.test.ts, unit: c.test.ts";

/** What each of those edits runs, then a rerun of everything, then the results that Vitest has kept. */
export const WATCH_RUNS: string[] = [
  "unit: b.test.ts",
  "unit-isolated: c.test.ts",
  "unit-isolated: a.test.ts",
  "unit: c.test.ts",
  "integration: d.integration.test.ts",
  ALL,
  ALL,
];
