// Everything that `testProjects()` needs of Vitest beyond its documented API. Each part checks that it still works.
import type { TestProject, TestSpecification, Vitest, VitestPluginContext } from "vitest/node";

function changed(vitest: Vitest, what: string): Error {
  return new Error(
    `testProjects() does not work with Vitest ${vitest.version}: ${what}. Use Vitest 3.2, 4 or 5, or a newer Stillport.`,
  );
}

/** Calls `check` before each run. What it throws stops the run. */
function beforeRun(vitest: Vitest, check: (specifications: readonly TestSpecification[]) => void): void {
  vitest.config.reporters = [...vitest.config.reporters, { onTestRunStart: check }];
}

/**
 * Narrows the files that a project finds, by wrapping `globTestFiles`. `paths` are the command's file filters.
 * A list in `include` cannot do this: it must be made before the filters are known, so every run would read the whole suite.
 */
export function narrowFiles(
  project: TestProject,
  narrow: (files: readonly string[], paths: readonly string[]) => Promise<string[]>,
): void {
  const { vitest } = project;
  if (typeof project.globTestFiles !== "function") throw changed(vitest, "a project has no globTestFiles");
  const glob = project.globTestFiles.bind(project);
  let isCalled = false;
  project.globTestFiles = async (paths = []) => {
    isCalled = true;
    const found = await glob(paths);
    return { ...found, testFiles: await narrow(found.testFiles, paths) };
  };
  beforeRun(vitest, (specifications) => {
    // A tool may name a file and its project without any search, so the proof is a file that is both shared and isolated.
    const own = new Set(specifications.flatMap((each) => (each.project === project ? each.moduleId : [])));
    const isRepeat = ({ project: other, moduleId }: TestSpecification): boolean =>
      other.config.isolate !== project.config.isolate && own.has(moduleId);
    if (!isCalled && specifications.some(isRepeat))
      throw changed(vitest, "it finds files without globTestFiles");
  });
}

/**
 * Replaces what watch mode is about to run, by editing the list that `onTestsRerun` is shown.
 * `onFilterWatchedSpecification` cannot do this: it cannot wait or add a file, and a rerun by key skips it.
 */
export function rewriteReruns(
  vitest: Vitest,
  rewrite: (specifications: readonly TestSpecification[]) => Promise<TestSpecification[]>,
): void {
  let dropped = new Set<TestSpecification>();
  vitest.onTestsRerun(async (specifications) => {
    const before = specifications.splice(0, specifications.length, ...(await rewrite(specifications)));
    dropped = new Set(before);
    for (const kept of specifications) dropped.delete(kept);
  });
  beforeRun(vitest, (specifications) => {
    const isIgnored = specifications.some((each) => dropped.has(each));
    dropped.clear();
    if (isIgnored) throw changed(vitest, "it ignores a change to the list of onTestsRerun");
  });
}

/** Drops a project's last result for a file, which would otherwise stay in every later summary. */
export function forgetResult({ vitest, name }: TestProject, file: string): void {
  const { filesMap } = vitest.state;
  if (!(filesMap instanceof Map)) throw changed(vitest, "its state has no filesMap");
  const results = filesMap.get(file)?.filter(({ projectName }) => projectName !== name);
  if (results) filesMap.set(file, results);
}

/** Runs the `configureVitest` hooks of an injected project, which Vitest does not. `isConfigured` tells whether they have run. */
export async function configureInjected(
  context: VitestPluginContext,
  isConfigured: (project: TestProject) => boolean,
): Promise<void> {
  const { project, vitest } = context;
  if (isConfigured(project)) return;
  for (const hook of project.vite.config.getSortedPluginHooks("configureVitest"))
    await hook.call(undefined as never, context);
  if (!isConfigured(project)) throw changed(vitest, "an injected project has lost its plugins");
}
