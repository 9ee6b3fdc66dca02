import type { TestProjectInlineConfiguration } from "vitest/config";
import { mayBeNamed } from "./asking.js";
import { checkOptions, type ProjectOptions, type TestProjectsOptions } from "./options.js";
import { createProject, type Plan, unitProject } from "./project.js";
import { COSTLY, type CostlyKind } from "./suffixes.js";
import { ISOLATED, SHARED } from "./unit.js";

export type { ProjectOptions, TestProjectsOptions };

const TIMEOUTS = { integration: 60_000, e2e: 120_000 } as const;

function plans(options: TestProjectsOptions): Plan[] {
  const all: Plan[] = [];
  if (options.browser) {
    const { plugins, setupFiles, env, ...browser } = options.browser;
    const own = { plugins, setupFiles, env, browser: { enabled: true, ...browser } };
    all.push({ name: "browser", kind: "browser", own });
  }
  for (const kind of ["integration", "e2e"] as const)
    all.push({ name: kind, kind, own: options[kind] ?? {}, timeout: TIMEOUTS[kind] });
  for (const kind of Object.keys(COSTLY) as CostlyKind[]) {
    const base = COSTLY[kind];
    const own = { ...options[base], ...options[kind], env: { ...options[base]?.env, ...options[kind]?.env } };
    if (mayBeNamed(kind, process.argv))
      all.push({ name: kind, kind, own, timeout: TIMEOUTS[base], isCostly: true });
  }
  return all;
}

/**
 * Vitest projects that sort test files by suffix: `defineConfig({ test: { projects: testProjects() } })`.
 *
 * Unit tests share a worker where that is known to be safe, and `vitest --project unit` runs all of them.
 * The projects `happy`, `real` and `local` run only when `--project` names them.
 */
export function testProjects(options: TestProjectsOptions = {}): TestProjectInlineConfiguration[] {
  checkOptions(options);
  return [
    unitProject(SHARED, options),
    unitProject(ISOLATED, options),
    ...plans(options).map((plan) => createProject(plan, options)),
  ];
}

export * from "./plugin.js";
