// Divides the unit tests between the project that shares workers and the one that isolates.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join, relative } from "node:path";
import { debuglog } from "node:util";
import type picomatch from "picomatch";
import type { TestProject } from "vitest/node";
import { GUARD_SETUP, LEAVES_STATE } from "./guard-setup.js";
import { FindingsCache } from "./inspect.js";
import type { TestProjectsOptions } from "./options.js";
import { BRIDGE_SETUP } from "./plugin-setup.js";
import { createSorter, type Verdict } from "./sharing.js";
import { hasTestEnding } from "./suffixes.js";

export const SHARED = "unit";
export const ISOLATED = "unit-isolated";

const debug = debuglog("stillport");

function matcherOf(globs: readonly string[] = []): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  return (createRequire(import.meta.url)("picomatch") as typeof picomatch)([...globs], { dot: true });
}

/** The one division that both unit projects of a config go by, so that a file is in exactly one. */
export class Divider {
  readonly #project: TestProject;
  readonly #isIsolated: (path: string) => boolean;
  readonly #isShared: (path: string) => boolean;
  /** The files that leave state in a module. */
  readonly #stateful = new Set<string>();
  #cache: FindingsCache | undefined;
  #sort: ReturnType<typeof createSorter> | undefined;

  /** `project` is either of the two. */
  constructor(project: TestProject, options: TestProjectsOptions) {
    this.#project = project;
    this.#isIsolated = matcherOf(options.isolate);
    this.#isShared = matcherOf(options.share);
    const forget = (): void => (this.#sort = undefined);
    project.vitest.vite.watcher.on("all", forget);
    project.onTestsRerun(forget);
  }

  /** Those of the files that belong in `project`, which is the one called `name`. */
  async filesOf(project: TestProject, name: string, files: readonly string[]): Promise<string[]> {
    const verdicts = await this.#verdictsOf(files);
    for (const [file, { reason, leavesState }] of verdicts) {
      this.#stateful[leavesState ? "add" : "delete"](file);
      if (reason && name === ISOLATED) debug("%s is isolated: %s", this.#show(file), reason);
    }
    if (name === SHARED) project.provide(LEAVES_STATE as never, [...this.#stateful] as never);
    return files.filter((file) => (verdicts.get(file)!.reason ? ISOLATED : SHARED) === name);
  }

  async #verdictsOf(files: readonly string[]): Promise<Map<string, Verdict>> {
    const verdicts = new Map<string, Verdict>();
    const open: string[] = [];
    for (const file of files) {
      const verdict = this.#verdictByConfig(file);
      if (verdict) verdicts.set(file, verdict);
      else open.push(file);
    }
    if (open.length === 0) return verdicts;
    this.#sort ??= this.#createSorter();
    for (const [index, verdict] of (await this.#sort(open)).entries()) verdicts.set(open[index]!, verdict);
    this.#cache!.save();
    return verdicts;
  }

  #verdictByConfig(file: string): Verdict | undefined {
    const { environment } = this.#project.config;
    const path = this.#show(file);
    if (!hasTestEnding(file)) return { reason: "it is not named as a test" };
    if (this.#isIsolated(path)) return { reason: "it matches the option `isolate`" };
    if (this.#isShared(path)) return {};
    return environment === "node" ? undefined : { reason: `the environment is ${environment}` };
  }

  #createSorter(): ReturnType<typeof createSorter> {
    const { config, vite, vitest } = this.#project;
    const file = vitest.config.cache ? join(vite.config.cacheDir, "stillport-sorting.json") : undefined;
    this.#cache ??= new FindingsCache(file);
    return createSorter(
      {
        show: (path) => this.#show(path),
        read: (path) => readFileSync(path, "utf8"),
        async resolve(specifier, importer) {
          const found = await vite.environments.ssr.pluginContainer.resolveId(specifier, importer);
          return found && isAbsolute(found.id) ? found.id.replace(/\?v=\w+$/, "") : undefined;
        },
      },
      config.setupFiles.filter((each) => each !== BRIDGE_SETUP && each !== GUARD_SETUP),
      this.#cache.inspect,
    );
  }

  #show(path: string): string {
    return relative(this.#project.config.root, path).replaceAll("\\", "/");
  }
}

const dividers = new WeakMap<TestProject, Divider>();

/** The divider of a unit project, which it has in common with the other one of its root. */
export function dividerOf(project: TestProject, options: TestProjectsOptions): Divider {
  const twin = project.vitest.projects.find(
    (each) => dividers.has(each) && each.config.root === project.config.root,
  );
  const divider = twin ? dividers.get(twin)! : new Divider(project, options);
  dividers.set(project, divider);
  return divider;
}
