// Makes one Vitest project. Its plugin sees the root config, which `testProjects()` itself cannot.
import type { Plugin, TestProjectInlineConfiguration } from "vitest/config";
import type { TestProject, VitestPluginContext } from "vitest/node";
import { isNamed, noticeOf } from "./asking.js";
import { assignFiles, isAssigned } from "./assign.js";
import { guardPlugin } from "./guard-setup.js";
import { configureInjected } from "./internals.js";
import type { ProjectOptions, TestProjectsOptions } from "./options.js";
import { globOf, isLeftOut, type Kind, kindOf } from "./suffixes.js";
import { dividerOf, ISOLATED, SHARED } from "./unit.js";

type TestOptions = NonNullable<TestProjectInlineConfiguration["test"]>;

/** What tells one project from the others. */
export interface Plan {
  readonly name: string;
  readonly kind: Kind;
  readonly own: ProjectOptions & Pick<TestOptions, "browser">;
  /** The least time for a test or a hook, unless `own` says otherwise. */
  readonly timeout?: number;
  readonly isCostly?: boolean;
}

/** Undoes what inheriting from the root would get wrong. Vite joins lists, so this edits in place. */
function inherit(test: TestOptions, { name, kind, own, timeout }: Plan, options: TestProjectsOptions): void {
  if (kind !== "browser" && (test.browser?.enabled || test.browser?.instances?.length))
    throw new Error(
      "The root config sets test.browser, which would send every test to the browser. " +
        "Move those options to testProjects({ browser }), which runs the .browser.test files there.",
    );
  test.include = [...(options.include ?? test.include ?? [globOf(kind)])];
  test.exclude = [...(test.exclude ?? []), "**/node_modules/**", "**/.git/**", ...(options.exclude ?? [])];
  // The root's runs once in any case; Vitest 4 would run it again for each project.
  test.globalSetup = own.globalSetup ?? [];
  if (timeout)
    for (const key of ["testTimeout", "hookTimeout"] as const)
      if (test[key] !== 0) test[key] = own[key] ?? Math.max(test[key] ?? 0, timeout);
  // Type tests, benchmarks and in-source tests have no suffix of ours, so one project takes them all.
  if (name === ISOLATED) return;
  test.includeSource = [];
  test.typecheck = { ...test.typecheck, include: [] };
  test.benchmark = { ...test.benchmark, include: [], includeSource: [] };
}

/** Narrows a project to the files that are its own. */
function narrow(project: TestProject, { name, kind, isCostly }: Plan, options: TestProjectsOptions): void {
  const filters = project.vitest.config.project;
  const isAsked =
    isNamed(project.name, filters) || !(isCostly || (kind === "unit" && isNamed(`!${SHARED}`, filters)));
  const fits = (file: string): boolean =>
    isAsked && kindOf(file) === kind && !isLeftOut(file, process.platform);
  const divider = kind === "unit" ? dividerOf(project, options) : undefined;

  assignFiles(project, {
    group: divider ?? project,
    claim: async (files) => (await divider?.filesOf(project, name, files.filter(fits))) ?? files.filter(fits),
    onFound(files, paths) {
      const notice = name === ISOLATED && filters.length === 0 && noticeOf(files, paths, options);
      if (notice) project.vitest.logger.warn(notice);
    },
  });
}

/** Makes `--project unit` mean all unit tests, so that it cannot pass on half of them. */
async function bringIsolated(context: VitestPluginContext, options: TestProjectsOptions): Promise<void> {
  const { vitest } = context;
  const filters = vitest.config.project;
  if (!isNamed(SHARED, filters) || isNamed(`!${ISOLATED}`, filters)) return;
  if (vitest.projects.some(({ name }) => name === ISOLATED)) return;
  filters.push(ISOLATED);
  for (const project of await context.injectTestProjects(unitProject(ISOLATED, options)))
    await configureInjected({ ...context, project }, isAssigned);
}

/** Vitest 3 has one pool, which isolates or not for all projects. A project can only ask for a single worker. */
function shareOnVitest3({ vitest, config }: TestProject): void {
  if (!vitest.version.startsWith("3.")) return;
  const { forks, threads, ...others } = (Reflect.get(config, "poolOptions") ?? {}) as Record<string, object>;
  Reflect.set(config, "poolOptions", {
    ...others,
    forks: { ...forks, singleFork: true, isolate: false },
    threads: { ...threads, singleThread: true, isolate: false },
  });
}

/** A project that extends the root config. */
export function createProject(plan: Plan, options: TestProjectsOptions): TestProjectInlineConfiguration {
  const { plugins = [], ...test } = plan.own;
  const plugin: Plugin = {
    name: "stillport:test-projects",
    // First, so that what other plugins add, such as a global setup, is kept.
    enforce: "pre",
    config: { order: "pre", handler: (config) => inherit((config.test ??= {}), plan, options) },
    async configureVitest(context) {
      narrow(context.project, plan, options);
      if (plan.name !== SHARED) return;
      shareOnVitest3(context.project);
      await bringIsolated(context, options);
    },
  };
  const guard = plan.name === SHARED ? [guardPlugin()] : [];
  const isReal = plan.kind !== "unit" && plan.kind !== "browser";
  const provide = isReal && { provide: { "stillport:real": true, ...test.provide } };
  return {
    extends: true,
    plugins: [plugin, ...plugins, ...guard],
    test: { ...test, ...provide, name: plan.name },
  };
}

/** One of the two projects for unit tests. */
export const unitProject = (name: string, options: TestProjectsOptions): TestProjectInlineConfiguration =>
  createProject({ name, kind: "unit", own: { ...options.unit, isolate: name === ISOLATED } }, options);
