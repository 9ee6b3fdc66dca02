import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bin, run, succeed } from "../../support/run.js";
import { CLEAN, config, list, pass, PLAIN } from "./vitest.js";
import { useWorkspace } from "./workspace.js";

const project = useWorkspace();

const SHARED = ["[id]/(a) {b,c}!+.test.ts", "a.posix.test.ts", "a.test.ts", "a.test.tsx", "e2e.test.ts"];
const ISOLATED = ["old.spec.js", "old.test.ts"];
const UNIT = [...SHARED, ...ISOLATED];
const INTEGRATION = ["a.integration.test.ts", "a.posix.integration.test.ts"];
const COSTLY = ["a.happy.integration.test.ts", "a.real.e2e.test.ts", "a.local.e2e.test.ts"];
const EVERY_SUFFIX = Object.fromEntries([
  ...[...SHARED, ...INTEGRATION, ...COSTLY, "a.e2e.test.ts", "a.browser.test.ts"].map((name) => [
    name,
    CLEAN,
  ]),
  ...[...ISOLATED, "node_modules/dependency/a.test.ts"].map((name) => [name, PLAIN]),
]);

test.for([
  { args: [], files: [...UNIT, ...INTEGRATION, "a.e2e.test.ts"] },
  { args: ["--project", "unit"], files: UNIT },
  { args: ["--project", "unit*"], files: UNIT },
  { args: ["--project", "unit-isolated"], files: ISOLATED },
  { args: ["--project", "integration"], files: INTEGRATION },
  { args: ["--project", "e2e"], files: ["a.e2e.test.ts"] },
  { args: ["--project", "happy"], files: ["a.happy.integration.test.ts"] },
  { args: ["--project=real"], files: ["a.real.e2e.test.ts"] },
  { args: ["--project", "local", "--project", "unit"], files: [...UNIT, "a.local.e2e.test.ts"] },
  { args: ["--project", "!unit"], files: [...INTEGRATION, "a.e2e.test.ts"] },
  { args: ["--project", "*", "e2e", "real"], files: ["a.e2e.test.ts", "e2e.test.ts"] },
])("vitest run $args runs exactly its files, once each", async ({ args, files }) => {
  expect(await pass(project({ ...config(), ...EVERY_SUFFIX }), ...args)).toEqual(files.toSorted());
});

test("Vitest's Node API leaves the costly files out too, and on Windows the POSIX ones", async () => {
  const directory = project({
    ...config(),
    ...EVERY_SUFFIX,
    "list.js": `
      import { relative } from "node:path";
      import { createVitest } from "vitest/node";
      const vitest = await createVitest("test", { watch: false });
      Object.defineProperty(process, "platform", { value: "win32" });
      const found = await vitest.globTestSpecifications(["a."]);
      console.log(found.map(({ moduleId }) => relative(".", moduleId)).sort().join(" "));
      await vitest.close();`,
  });
  expect(await succeed(process.execPath, ["list.js"], directory)).toContain(
    "a.e2e.test.ts a.integration.test.ts a.test.ts a.test.tsx\n",
  );
});

test("the root's include and exclude bound every project, and its other tests run once", async () => {
  const names = ["src/a.test.ts", "src/a.e2e.test.ts", "src/old/a.test.ts", "b.test.ts", "b.e2e.test.ts"];
  const directory = project({
    ...config(
      "",
      'include: ["src/**/*.{test,check}.ts"], exclude: ["**/old/**"], includeSource: ["src/in.ts"]',
    ),
    ...Object.fromEntries([...names, "src/a.check.ts"].map((name) => [name, CLEAN])),
    "src/in.ts": "if (import.meta.vitest) import.meta.vitest.test('passes', () => {});",
  });
  expect(await list(directory)).toEqual([
    "e2e: src/a.e2e.test.ts",
    "unit-isolated: src/a.check.ts",
    "unit-isolated: src/in.ts",
    "unit: src/a.test.ts",
  ]);
});

test("each kind adds its own plugins, env, global setup and timeout to the root's", async () => {
  const plugin = (name: string) =>
    `{ name: "${name}", transform: (code) => code.replace("PLUGINS", "${name} PLUGINS") }`;
  const setup = (name: string) =>
    `import { appendFileSync } from "node:fs"; export default () => appendFileSync("setups", "${name} ");`;
  const check = (expected: unknown[]) => `
    import { expect, test } from "vitest";
    import { answer } from "@/answer";
    test("has its settings", ({ task }) => {
      const plugins = "PLUGINS".split(" ").slice(0, -1).sort().join();
      expect([plugins, process.env.WHO, process.env.ALL, task.timeout, answer, globalThis.setUp]).toEqual(${JSON.stringify([...expected, 42, true])});
    });`;
  const directory = project({
    ...config(
      `{ integration: { plugins: [${plugin("own")}], env: { WHO: "integration" }, globalSetup: "./own.ts" },
         e2e: { testTimeout: 7000, env: { WHO: "e2e" } }, real: { env: { ALL: "real" } } }`,
      'env: { WHO: "root", ALL: "root" }, globalSetup: "./root.ts", setupFiles: "./setup.ts"',
      `plugins: [${plugin("root")}], resolve: { alias: { "@": import.meta.dirname + "/lib" } }`,
    ),
    "root.ts": setup("root"),
    "own.ts": setup("own"),
    "setup.ts": "globalThis.setUp = true;",
    "lib/answer.ts": "export const answer = 42;",
    "a.test.ts": check(["root", "root", "root", 5000]),
    "a.integration.test.ts": check(["own,root", "integration", "root", 60_000]),
    "a.e2e.test.ts": check(["root", "e2e", "root", 7000]),
    "a.real.e2e.test.ts": check(["root", "e2e", "real", 7000]),
  });
  const setups = () => readFileSync(join(directory, "setups"), "utf8").trim().split(" ").sort();

  expect(await pass(directory, "--project=unit", "--project=e2e", "--project=real")).toHaveLength(3);
  expect(setups()).toEqual(["root"]);
  expect(await pass(directory, "--project=integration")).toEqual(["a.integration.test.ts"]);
  expect(setups()).toEqual(["own", "root", "root"]);
});

test("browser mode in the root config is refused, with where it belongs", async () => {
  const directory = project(config("", "browser: { instances: [{ browser: 'chromium' }] }"));
  const { code, output } = await run(bin("vitest"), ["run"], directory);
  expect(output).toContain("Move those options to testProjects({ browser })");
  expect(code).toBe(1);
});

test.for([
  { args: ["a.real.e2e.test.ts"], notice: "run only when their project is named. Add --project real." },
  { args: [], notice: "The .browser.test files do not run." },
])("vitest $args says what it leaves out", async ({ args, notice }) => {
  const directory = project({ ...config(), ...EVERY_SUFFIX });
  expect((await run(bin("vitest"), ["list", ...args, "--filesOnly"], directory)).output).toContain(notice);
});
