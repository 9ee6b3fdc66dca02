import picomatch from "picomatch";
import { expect, test } from "vitest";
import { isNamed, mayBeNamed, noticeOf } from "./asking.js";
import { testProjects } from "./index.js";
import { globOf, isLeftOut, kindOf } from "./suffixes.js";

test.for([
  ["a.test.ts", "unit"],
  ["a.posix.test.tsx", "unit"],
  ["src/integration.test.ts", "unit"],
  ["src/a.e2e.test.ts/b.test.ts", "unit"],
  ["a.real.test.ts", "unit"],
  ["a.browser.spec.mjs", "browser"],
  ["a.integration.posix.test.ts", "integration"],
  ["src/happy.integration.test.ts", "happy"],
  ["real.e2e.test.ts", "real"],
  ["src/unreal.e2e.test.ts", "e2e"],
  ["a.real.integration.test.ts", "real"],
  ["a.happy.e2e.test.ts", "happy"],
  ["a.e2e.real.test.ts", "real"],
  ["a.e2e.local.test.ts", "local"],
  ["a.local.integration.test.ts", "integration"],
  ["a.e2e.test.ts", "e2e"],
  ["a.happy.integration.test.ts", "happy"],
  ["a.real.posix.e2e.test.ts", "real"],
  ["a.local.e2e.test.ts", "local"],
] as const)("%s is %s", ([path, kind]) => {
  expect(kindOf(path)).toBe(kind);
  expect(picomatch.isMatch(path, globOf(kind))).toBe(true);
});

test("a file that is held back for a misspelt suffix is named in a warning", () => {
  const files = [
    "a.test.ts",
    "a.real.e2e.test.ts",
    "happy.integration.test.ts",
    "a.real.integration.test.ts",
  ];
  expect(noticeOf(files.slice(0, 3), [], {})).toBeUndefined();
  expect(noticeOf(files, [], {})).toBe(
    "a.real.integration.test.ts looks costly, so it runs only with --project real. " +
      'End its name with .real.e2e.test, or take "real" out of it.',
  );
});

test("only Windows leaves out a .posix file", () => {
  const paths = ["a.posix.test.ts", "a.posix.e2e.test.ts", "src/posix.test.ts", "a.posix.d/b.test.ts"];
  expect(paths.filter((path) => isLeftOut(path, "win32"))).toEqual(paths.slice(0, 2));
  expect(paths.filter((path) => isLeftOut(path, "darwin"))).toEqual([]);
});

test("a wildcard or a negation does not name a project", () => {
  expect(isNamed("real", ["*", "re*", "!unit", "!real"])).toBe(false);
  expect(isNamed("real", ["unit", "REAL"])).toBe(true);
});

test("only a vitest command that never says the name rules a project out", () => {
  expect(mayBeNamed("real", ["node", "/bin/vitest", "run"])).toBe(false);
  expect(mayBeNamed("real", ["node", "C:\\vitest\\vitest.mjs", "--project=unit"])).toBe(false);
  expect(mayBeNamed("real", ["node", "/bin/vitest", "--project=real"])).toBe(true);
  expect(mayBeNamed("real", ["node", "/editor/worker.js"])).toBe(true);
});

test("browser mode gets a project once it is configured", () => {
  const instances = [{ browser: "chromium" as const }];
  const browserOf = (projects: ReturnType<typeof testProjects>) =>
    projects.filter((project) => project.test?.name === "browser").map((project) => project.test);
  expect(browserOf(testProjects())).toEqual([]);
  expect(browserOf(testProjects({ browser: { instances, setupFiles: "a.ts" } }))).toEqual([
    { name: "browser", setupFiles: "a.ts", browser: { enabled: true, instances } },
  ]);
});

test.for([
  [{ integraton: {} }, /cannot have "integraton". Use any of include, exclude, share/],
  [{ share: "src/**" }, /"share" must be a list/],
  [{ e2e: { test: {} } }, /write its options directly/],
  [{ e2e: { name: "a" } }, /the suffix gives a project its name/],
  [{ e2e: { include: [] } }, /top-level `include`/],
  [{ e2e: { browser: {} } }, /top-level `browser`/],
  [{ unit: { isolate: false } }, /top-level `isolate` or `share`/],
  [{ browser: {} }, /name a browser/],
] as const)("refuses %j", ([options, message]) => {
  expect(() => testProjects(options as never)).toThrow(message);
});
