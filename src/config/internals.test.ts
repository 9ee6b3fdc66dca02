import { expect, test } from "vitest";
import { configureInjected, forgetResult, narrowFiles, rewriteReruns } from "./internals.js";

/** The parts of a Vitest that these functions touch. `start` is the beginning of a run. */
function futureVitest() {
  const reruns: ((list: object[]) => Promise<void>)[] = [];
  const vitest = {
    version: "9.0.0",
    state: {},
    config: { reporters: [] as { onTestRunStart(list: object[]): void }[] },
    onTestsRerun: (listener: (list: object[]) => Promise<void>) => reruns.push(listener),
  };
  const project = (isolate: boolean) => ({
    vitest,
    config: { isolate },
    vite: { config: { getSortedPluginHooks: () => [] } },
    globTestFiles: async () => ({ testFiles: [] }),
  });
  const start = (list: object[]) => () => vitest.config.reporters.map((each) => each.onTestRunStart(list));
  return { vitest, project, reruns, start };
}

test("a Vitest without globTestFiles is refused by its version", () => {
  const { vitest } = futureVitest();
  expect(() => narrowFiles({ vitest } as never, async () => [])).toThrow(
    "testProjects() does not work with Vitest 9.0.0: a project has no globTestFiles.",
  );
});

test("a Vitest that finds files some other way is refused, and a file that a tool names is not", () => {
  const { project, start } = futureVitest();
  const both = [project(false), project(true)].map((each) => ({ project: each, moduleId: "a.test.ts" }));
  narrowFiles(both[0]!.project as never, async () => []);
  expect(start(both.slice(0, 1))).not.toThrow();
  expect(start(both)).toThrow("it finds files without globTestFiles");
});

test("a Vitest that shows onTestsRerun a copy of its list is refused", async () => {
  const { vitest, reruns, start } = futureVitest();
  const list = [{ moduleId: "kept" }, { moduleId: "dropped" }];
  rewriteReruns(vitest as never, async (all) => all.slice(0, 1));
  await reruns[0]!([...list]);
  expect(start(list)).toThrow("it ignores a change to the list of onTestsRerun");
  await reruns[0]!(list);
  expect(start(list)).not.toThrow();
});

test("a Vitest that keeps its results elsewhere is refused", () => {
  expect(() => forgetResult(futureVitest().project(true) as never, "a.test.ts")).toThrow("no filesMap");
});

test("a Vitest that injects a project without its plugins is refused", async () => {
  const { vitest, project } = futureVitest();
  await expect(configureInjected({ vitest, project: project(true) } as never, () => false)).rejects.toThrow(
    "an injected project has lost its plugins",
  );
});
