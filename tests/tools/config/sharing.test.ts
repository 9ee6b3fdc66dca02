import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bin, run, succeed } from "../../support/run.js";
import { CLEAN, config, LEAKING, list, pass, PLAIN, WATCH_RUNS, WATCHED } from "./vitest.js";
import { link, useWorkspace } from "./workspace.js";

const project = useWorkspace();
const PATCH = "globalThis.fetch = null; export {};";
const importing = (specifier: string) => `import * as all from "${specifier}"; ${CLEAN}`;

test("imports are followed wherever Vite resolves them", async () => {
  const routes = {
    relative: "./lib/NAME.js",
    folder: "./lib/NAME-folder",
    alias: "@/NAME",
    "test-alias": "~/NAME",
    subpath: "#NAME",
    plugin: "paths:NAME",
    workspace: "@team/NAME",
  };
  const library = (name: string, text: string) => ({
    [`lib/${name}.ts`]: text,
    [`lib/${name}-folder/index.ts`]: `export * from "../${name}";`,
    [`packages/${name}/package.json`]: '{ "exports": "./index.ts" }',
    [`packages/${name}/index.ts`]: text,
    ...Object.fromEntries(
      Object.entries(routes).map(([route, to]) => [
        `${name}-${route}.test.ts`,
        importing(to.replace("NAME", name)),
      ]),
    ),
  });
  const directory = project({
    ...config(
      "",
      'alias: { "~": import.meta.dirname + "/lib" }',
      `resolve: { alias: { "@": import.meta.dirname + "/lib" } },
       plugins: [{ name: "paths", resolveId: (id) => id.startsWith("paths:") ? import.meta.dirname + "/lib/" + id.slice(6) + ".ts" : null }]`,
    ),
    "package.json": '{ "type": "module", "imports": { "#*": "./lib/*.ts" } }',
    ...library("safe", "export const one = 1;"),
    ...library("leaky", PATCH),
  });
  for (const name of ["safe", "leaky"])
    link(join(directory, "packages", name), join(directory, "node_modules/@team", name));

  expect(await list(directory)).toEqual(
    Object.keys(routes)
      .flatMap((route) => [`unit: safe-${route}.test.ts`, `unit-isolated: leaky-${route}.test.ts`])
      .sort(),
  );
});

test.for([
  { root: 'setupFiles: "./leaky.ts"', name: "unit-isolated" },
  { root: 'setupFiles: "./safe.ts"', name: "unit" },
  { root: 'environment: "./safe.ts"', name: "unit-isolated" },
])("with $root in the root config, a clean test is in $name", async ({ root, name }) => {
  const files = { "leaky.ts": 'import "./patch";', "patch.ts": PATCH, "safe.ts": "", "a.test.ts": CLEAN };
  expect(await list(project({ ...config("", root), ...files }))).toEqual([`${name}: a.test.ts`]);
});

test("the user overrides either way, and can ask why a file is isolated", async () => {
  const directory = project({
    ...config('{ share: ["trusted/**"], isolate: ["**/flaky.test.ts"] }'),
    "trusted/a.test.ts": PLAIN,
    "trusted/flaky.test.ts": CLEAN,
    "b.test.ts": importing("./patch"),
    "patch.ts": PATCH,
  });
  expect(await list(directory)).toEqual([
    "unit-isolated: b.test.ts",
    "unit-isolated: trusted/flaky.test.ts",
    "unit: trusted/a.test.ts",
  ]);
  expect(
    await succeed(bin("vitest"), ["list", "--filesOnly"], directory, { NODE_DEBUG: "stillport" }),
  ).toContain("b.test.ts is isolated: patch.ts changes fetch");
});

const migrated = (from: string) => `
  import { expect, test } from "${from}";
  import { appendFileSync } from "node:fs";
  import { price } from "./price";
  test("sees the real things", ({ clock }) => {
    appendFileSync("workers", process.pid + "\\n");
    expect([price(), process.env.LEAK, typeof fetch, Date.now() > 1e12]).toEqual([1, undefined, "function", true]);
  });`;
const mocking = (head: string) => `${head}
  import { expect, test } from "stillport/vitest";
  import { price } from "./price";
  test("sees its mock", () => expect(price()).toBe(2));`;
const HALF_MIGRATED = {
  ...config("", "maxWorkers: 1"),
  "price.ts": 'export { price } from "./rate";',
  "rate.ts": "export const price = () => 1;",
  "team.ts": 'export { expect, test } from "stillport/vitest";',
  "mocks.ts": 'import { vi } from "vitest"; vi.mock("./rate", () => ({ price: () => 2 }));',
  "a.test.ts": migrated("stillport/vitest"),
  "m.test.ts": migrated("./team"),
  "z.test.ts": migrated("stillport/vitest"),
  "mock.test.ts": mocking('import { vi } from "vitest"; vi.mock("./rate", () => ({ price: () => 2 }));'),
  "helper.test.ts": mocking('import "./mocks";'),
  "env.test.ts": `process.env.LEAK = "yes"; (globalThis as any).fetch = undefined; ${CLEAN}`,
  "time.test.ts": `import { vi as v } from "vitest"; v.useFakeTimers({ now: 0 }); ${CLEAN}`,
};
const shuffled = (seed: number) => ["--project=unit", "--sequence.shuffle.files", `--sequence.seed=${seed}`];

test.for([1, 2, 3, 4])("a half-migrated suite passes in order %i", async (seed) => {
  expect(await pass(project(HALF_MIGRATED), ...shuffled(seed))).toHaveLength(7);
});

test("its migrated files do share one worker", async () => {
  const directory = project(HALF_MIGRATED);
  expect(await pass(directory, "--project=unit", "--project=!unit-isolated")).toEqual([
    "a.test.ts",
    "m.test.ts",
    "z.test.ts",
  ]);
  expect(new Set(readFileSync(join(directory, "workers"), "utf8").trim().split("\n")).size).toBe(1);
});

test("the same suite fails when every file shares", async () => {
  const directory = project({ ...HALF_MIGRATED, ...config('{ share: ["**"] }', "maxWorkers: 1") });
  const { code } = await run(bin("vitest"), ["run", "--reporter=json", "--outputFile=ran.json"], directory);
  expect(readFileSync(join(directory, "ran.json"), "utf8")).toContain("AssertionError");
  expect(code).toBe(1);
});

test("what a shared file leaves changed is named, and the next file does not see it", async () => {
  const directory = project({
    ...LEAKING,
    ...config('{ share: ["forced-*"] }', 'maxWorkers: 1, setupFiles: "./setup.ts"'),
  });
  const output = await succeed(
    bin("vitest"),
    ["run", "--project=unit", "--project=!unit-isolated"],
    directory,
  );
  expect(output).toMatch(/Test Files +4 passed/);
  expect(output.match(/\S+ left .* changed/g)?.sort(), output).toEqual([
    "forced-1.test.ts left globalThis.early changed",
    "forced-2.test.ts left globalThis.early changed",
    "hidden-1.test.ts left Date.now, globalThis.fetch, process.env.DEFAULT, process.env.LEAK changed",
    "hidden-2.test.ts left Date.now, globalThis.fetch, process.env.DEFAULT, process.env.LEAK changed",
  ]);
});

test("a lazy member that Node fills in is no change", async () => {
  // In a process of its own, because some versions of Vitest have read every member by now.
  const script = `
    import { Baseline } from "./node_modules/stillport/dist/config/globals.js";
    const baseline = new Baseline();
    baseline.update();
    await import("node:process");
    process.uptime = () => 0;
    console.log(baseline.restore().join());`;
  const output = await succeed(process.execPath, ["guard.js"], project({ "guard.js": script }));
  expect(output.trim()).toBe("process.uptime");
});

test("integration tests are on real things, and unit tests are not", async () => {
  const expecting = (answer: string) => `
    import { definePort } from "stillport/context";
    import { expect, test } from "stillport/vitest";
    const where = definePort("where", () => "real");
    test("reaches", ({ journal }) => {
      try { where(); } catch {}
      expect(journal.takeProblems().map(({ kind }) => kind)).toEqual(${answer});
    });`;
  const files = { "a.test.ts": expecting('["unscripted"]'), "a.integration.test.ts": expecting("[]") };
  expect(await pass(project({ ...config(), ...files }))).toHaveLength(2);
});

test("in watch mode, a new or edited file runs once, where it now belongs", async () => {
  const output = await succeed(process.execPath, ["watch.js"], project(WATCHED));
  expect(output.match(/(?<=^ran ).*/gm)).toEqual(WATCH_RUNS);
});
