import type { TestProjectInlineConfiguration } from "vitest/config";
import {
  badArgument,
  checkFields,
  each,
  type FieldRule,
  isRecord,
  listOf,
  RECORD,
} from "../options/index.js";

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

const GLOB: FieldRule = ["a glob", (value) => typeof value === "string" && value !== ""];
const BROWSER: FieldRule = [
  'an object whose `instances` name a browser, as in [{ browser: "chromium" }]',
  (value) => isRecord(value) && Array.isArray(value.instances) && value.instances.length > 0,
];
const KINDS = ["unit", "integration", "e2e", "happy", "real", "local"] as const;
const RULES = {
  ...each(["include", "exclude", "share", "isolate"], listOf(GLOB)),
  ...each(KINDS, RECORD),
  browser: BROWSER,
};

/** What a project's options may not hold, and what to do instead. */
const REFUSED = {
  test: "write its options directly, as in { env, globalSetup, plugins }",
  name: "the suffix gives a project its name",
  include: "the suffix decides what a project runs; narrow all of them with the top-level `include`",
  browser: "use the top-level `browser`",
};
const REFUSED_IN_UNIT = { ...REFUSED, isolate: "use the top-level `isolate` or `share`" };

/** Throws for an option that would otherwise be ignored. Vitest checks its own. */
export function checkOptions(options: TestProjectsOptions): void {
  checkFields("The options of testProjects()", options, RULES);
  for (const kind of KINDS)
    for (const [name, advice] of Object.entries(kind === "unit" ? REFUSED_IN_UNIT : REFUSED))
      if (Reflect.get(options[kind] ?? {}, name) !== undefined)
        throw badArgument(`The option "${kind}" of testProjects() cannot have "${name}": ${advice}.`);
}
