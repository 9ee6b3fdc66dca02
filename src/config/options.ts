import type { TestProjectInlineConfiguration } from "vitest/config";
import { z } from "zod";

type TestOptions = NonNullable<TestProjectInlineConfiguration["test"]>;

/** Vitest's `test` options for one kind of test, and its Vite plugins. They add to the root config's. */
export type ProjectOptions = Omit<TestOptions, "name" | "include" | "browser"> &
  Pick<TestProjectInlineConfiguration, "plugins">;

/** Every glob is relative to the root of the config. */
export interface TestProjectsOptions {
  /** Where the tests are. The default is the root config's `test.include`, or else everywhere. */
  readonly include?: readonly string[];
  /** Files that no project runs. */
  readonly exclude?: readonly string[];
  /** Unit tests that share a worker, whatever they hold. */
  readonly share?: readonly string[];
  /** Unit tests that never share a worker. This wins over `share`. */
  readonly isolate?: readonly string[];
  /** For `.test.ts` and `.posix.test.ts`, shared or not. */
  readonly unit?: Omit<ProjectOptions, "isolate">;
  /** Vitest's `browser` options, for `.browser.test.ts`. Without them, those files do not run. */
  readonly browser?: NonNullable<TestOptions["browser"]> &
    Pick<ProjectOptions, "plugins" | "setupFiles" | "env">;
  /** For `.integration.test.ts`. */
  readonly integration?: ProjectOptions;
  /** For `.e2e.test.ts`. */
  readonly e2e?: ProjectOptions;
  /** For `.happy.integration.test.ts`, which runs only under `--project happy`. It starts from `integration`. */
  readonly happy?: ProjectOptions;
  /** For `.real.e2e.test.ts`, which runs only under `--project real`. It starts from `e2e`. */
  readonly real?: ProjectOptions;
  /** For `.local.e2e.test.ts`, which runs only under `--project local`. It starts from `e2e`. */
  readonly local?: ProjectOptions;
}

const refused = (advice: string): z.ZodType => z.never(advice).optional();
const globs = z.array(z.string().min(1)).optional();
const project = z.looseObject({
  test: refused("write its options directly, as in { env, globalSetup, plugins }"),
  name: refused("the suffix gives a project its name"),
  include: refused("the suffix decides what a project runs; narrow all of them with the top-level `include`"),
  browser: refused("use the top-level `browser`"),
});
const shape = {
  include: globs,
  exclude: globs,
  share: globs,
  isolate: globs,
  unit: project.extend({ isolate: refused("use the top-level `isolate` or `share`") }).optional(),
  browser: z
    .looseObject({
      instances: z.array(z.unknown(), 'name a browser, as in [{ browser: "chromium" }]').min(1),
    })
    .optional(),
  integration: project.optional(),
  e2e: project.optional(),
  happy: project.optional(),
  real: project.optional(),
  local: project.optional(),
};

/** Throws for an option that would otherwise be ignored. Vitest checks its own. */
export function checkOptions(options: TestProjectsOptions): void {
  const { error } = z.strictObject(shape).safeParse(options);
  if (!error) return;
  const known = Object.keys(shape).join(", ");
  throw new TypeError(`Bad options for testProjects(), which takes ${known}:\n${z.prettifyError(error)}`);
}
