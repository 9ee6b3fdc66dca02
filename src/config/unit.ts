// Divides the unit tests between two projects, and keeps them divided while files change.
import { readFileSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { debuglog } from "node:util";
import picomatch from "picomatch";
import type { TestProject, TestSpecification, Vitest } from "vitest/node";
import { GUARD_SETUP, LEAVES_STATE } from "./guard-setup.js";
import type { TestProjectsOptions } from "./options.js";
import { BRIDGE_SETUP } from "./plugin-setup.js";
import { createSorter } from "./sharing.js";
import { hasTestEnding } from "./suffixes.js";

export const SHARED = "unit";
export const ISOLATED = "unit-isolated";

/** Gives the name of each file's project. */
export type Divide = (files: readonly string[]) => Promise<string[]>;

/** The unit projects of one config, as far as `--project` left them. */
interface Pair {
  readonly projects: Map<string, TestProject>;
  /** The files that leave state in a module. */
  readonly stateful: Set<string>;
  readonly divide: Divide;
}

const debug = debuglog("stillport");
const pairs = new WeakMap<object, Map<string, Pair>>();

function createDivider(project: TestProject, options: TestProjectsOptions, pair: Pair): Divide {
  const { root, environment } = project.config;
  const setupFiles = project.config.setupFiles.filter(
    (file) => file !== BRIDGE_SETUP && file !== GUARD_SETUP,
  );
  const show = (path: string): string => relative(root, path).replaceAll("\\", "/");
  const isIsolated = picomatch([...(options.isolate ?? [])], { dot: true });
  const isShared = picomatch([...(options.share ?? [])], { dot: true });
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
      else if (isIsolated(show(file))) reasons.set(file, "it matches the option `isolate`");
      else if (isShared(show(file))) reasons.set(file, undefined);
      else if (environment !== "node") reasons.set(file, `the environment is ${environment}`);
    }
    const open = files.filter((file) => !reasons.has(file));
    for (const [index, { reason, leavesState = false }] of (await sort(open)).entries()) {
      reasons.set(open[index]!, reason);
      pair.stateful[leavesState ? "add" : "delete"](open[index]!);
    }
    pair.projects.get(SHARED)?.provide(LEAVES_STATE as never, [...pair.stateful] as never);
    return files.map((file) => {
      const reason = reasons.get(file);
      if (reason) debug("%s is isolated: %s", show(file), reason);
      return reason ? ISOLATED : SHARED;
    });
  };
}

/** Rewrites the list that Vitest is about to run, since an edit can move a file and a new one fits both. */
async function reassign(vitest: Vitest, specifications: TestSpecification[], pair: Pair): Promise<void> {
  const projects = [...pair.projects.values()];
  const isOurs = ({ project, pool }: TestSpecification): boolean =>
    pool !== "typescript" && projects.includes(project);
  const units = [...new Map(specifications.filter(isOurs).map((each) => [each.moduleId, each])).values()];
  const names = await pair.divide(units.map(({ moduleId }) => moduleId));

  specifications.splice(0, specifications.length, ...specifications.filter((each) => !isOurs(each)));
  units.forEach((specification, index) => {
    const { moduleId, testLines } = specification;
    const project = pair.projects.get(names[index]!);
    if (project === specification.project) specifications.push(specification);
    else if (project) specifications.push(project.createSpecification(moduleId, testLines));
    // A result from the other project would stay in every later summary.
    const other = projects.find((each) => each !== project);
    const results = vitest.state.filesMap.get(moduleId)?.filter((each) => each.projectName !== other?.name);
    if (results) vitest.state.filesMap.set(moduleId, results);
  });
}

function createPair(project: TestProject, options: TestProjectsOptions): Pair {
  const { vitest } = project;
  let current: Divide | undefined;
  const pair: Pair = {
    projects: new Map(),
    stateful: new Set(),
    divide: (files) => (current ??= createDivider(project, options, pair))(files),
  };
  vitest.vite.watcher.on("all", () => (current = undefined));
  vitest.onTestsRerun((specifications) => {
    current = undefined;
    return reassign(vitest, specifications, pair);
  });
  return pair;
}

/** Gives the one division that both unit projects of a config go by, so that a file is in exactly one. */
export function joinPair(name: string, project: TestProject, options: TestProjectsOptions): Divide {
  // A restart keeps the Vitest object and drops its listeners, but makes a new server.
  const server = project.vitest.vite;
  const byRoot = pairs.get(server) ?? new Map<string, Pair>();
  const pair = byRoot.get(project.config.root) ?? createPair(project, options);
  pairs.set(server, byRoot.set(project.config.root, pair));
  pair.projects.set(name, project);
  return pair.divide;
}
