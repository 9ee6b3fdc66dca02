// Divides the unit tests between two projects, and keeps them divided while files change.
import { readFileSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { debuglog } from "node:util";
import picomatch from "picomatch";
import type { TestProject, TestSpecification, Vitest } from "vitest/node";
import type { TestProjectsOptions } from "./options.js";
import { createSorter } from "./sharing.js";
import { hasTestEnding } from "./suffixes.js";

export const SHARED = "unit";
export const ISOLATED = "unit-isolated";

/** Gives the name of each file's project. */
export type Divide = (files: readonly string[]) => Promise<string[]>;

const debug = debuglog("stillport");
const dividers = new WeakMap<object, Divide>();

function createDivider(project: TestProject, options: TestProjectsOptions): Divide {
  const { root, environment, setupFiles } = project.config;
  const show = (path: string): string => relative(root, path).replaceAll("\\", "/");
  const [isIsolated, isShared] = [options.isolate, options.share].map((globs = []) =>
    picomatch([...globs], { dot: true }),
  );
  const sort = createSorter(
    {
      show,
      read: (path) => readFileSync(path, "utf8"),
      async resolve(specifier, importer) {
        const found = await project.vite.environments.ssr.pluginContainer.resolveId(specifier, importer);
        return found && isAbsolute(found.id) ? found.id.replace(/\?v=\w+$/, "") : undefined;
      },
    },
    setupFiles,
  );

  return async (files) => {
    const reasons = new Map<string, string | undefined>();
    for (const file of files) {
      if (!hasTestEnding(file)) reasons.set(file, "it is not named as a test");
      else if (isIsolated!(show(file))) reasons.set(file, "it matches the option `isolate`");
      else if (isShared!(show(file))) reasons.set(file, undefined);
      else if (environment !== "node") reasons.set(file, `the environment is ${environment}`);
    }
    const open = files.filter((file) => !reasons.has(file));
    (await sort(open)).forEach((reason, index) => reasons.set(open[index]!, reason));
    return files.map((file) => {
      const reason = reasons.get(file);
      if (reason) debug("%s is isolated: %s", show(file), reason);
      return reason ? ISOLATED : SHARED;
    });
  };
}

/** Rewrites the list that Vitest is about to run, since an edit can move a file and a new one fits both. */
async function reassign(vitest: Vitest, specifications: TestSpecification[], divide: Divide): Promise<void> {
  const isUnit = ({ project, pool }: TestSpecification): boolean =>
    pool !== "typescript" && [SHARED, ISOLATED].includes(project.name);
  const units = [...new Map(specifications.filter(isUnit).map((each) => [each.moduleId, each])).values()];
  const names = await divide(units.map(({ moduleId }) => moduleId));
  const others = specifications.filter((each) => !isUnit(each));

  specifications.splice(0, specifications.length, ...others);
  units.forEach((specification, index) => {
    const { moduleId, testLines } = specification;
    const project = vitest.projects.find(({ name }) => name === names[index]);
    if (project === specification.project) specifications.push(specification);
    else if (project) specifications.push(project.createSpecification(moduleId, testLines));
    // A result from the other project would stay in every later summary.
    const results = vitest.state.filesMap.get(moduleId);
    const stale = names[index] === SHARED ? ISOLATED : SHARED;
    if (results)
      vitest.state.filesMap.set(
        moduleId,
        results.filter(({ projectName }) => projectName !== stale),
      );
  });
}

/** The one division that both unit projects go by, so that a file is in exactly one. */
export function dividerFor(project: TestProject, options: TestProjectsOptions): Divide {
  const { vitest } = project;
  // A restart keeps the Vitest object and drops its listeners, but makes a new server.
  const known = dividers.get(vitest.vite);
  if (known) return known;

  let current: Divide | undefined;
  const divide: Divide = (files) => (current ??= createDivider(project, options))(files);
  vitest.vite.watcher.on("all", () => (current = undefined));
  vitest.onTestsRerun((specifications) => {
    current = undefined;
    return reassign(vitest, specifications, divide);
  });
  dividers.set(vitest.vite, divide);
  return divide;
}
