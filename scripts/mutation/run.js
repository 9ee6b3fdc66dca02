// npm run mutation -- [--force] [part…]
// Without --force, a mutant keeps its last result while its code and its tests are unchanged.
import { parseArgs } from "node:util";
import { Stryker } from "@stryker-mutator/core";
import { PARTS } from "./parts.js";

const { values, positionals } = parseArgs({
  options: { force: { type: "boolean", default: false } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);

for (const name of names) {
  process.env.MUTATION_PART = name;
  await new Stryker({
    mutate: [PARTS[name].mutate, "!**/*.{test,fixture}.ts"],
    plugins: ["./scripts/mutation/plugin.js"],
    testRunner: "warm-vitest",
    coverageAnalysis: "perTest",
    concurrency: 2,
    // This only ends a loop that never yields. The worker ends a test that hangs.
    timeoutMS: 30_000,
    maxTestRunnerReuse: 500,
    ignorePatterns: ["/*", "!/src", "!/scripts", "!/package.json", "!/tsconfig.json"],
    // Stryker needs TypeScript's JavaScript API to rewrite a tsconfig, and TypeScript 7 has none.
    tsconfigFile: "none",
    disableTypeChecks: false,
    incremental: true,
    incrementalFile: `reports/mutation/${name}.json`,
    force: values.force,
    reporters: ["progress", "clear-text", "html"],
    clearTextReporter: { reportMutants: false, reportTests: false },
    htmlReporter: { fileName: `reports/mutation/${name}.html` },
    thresholds: { high: 90, low: 90 },
  }).runMutationTest();
}
