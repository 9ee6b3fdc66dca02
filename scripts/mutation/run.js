// npm run mutation -- [--incremental] [folder or part…]
// With --incremental, a mutant keeps its last result while its code and its tests look unchanged.
import { parseArgs } from "node:util";
import { Stryker } from "@stryker-mutator/core";
import { PARTS } from "./parts.js";

const LOWEST_SCORE = 90;

const { values, positionals } = parseArgs({
  options: { incremental: { type: "boolean", default: false } },
  allowPositionals: true,
});

function partsCalled(word) {
  const names = Object.keys(PARTS).filter((name) => name === word || PARTS[name].folder === word);
  if (names.length > 0) return names;
  throw new Error(`There is no part "${word}". Choose from: fakes, ${Object.keys(PARTS).join(", ")}.`);
}

function mutate(name) {
  process.env.MUTATION_PART = name;
  return new Stryker({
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
    force: !values.incremental,
    reporters: ["progress", "clear-text", "html"],
    clearTextReporter: { reportMutants: false, reportTests: false },
    htmlReporter: { fileName: `reports/mutation/${name}.html` },
    thresholds: { high: LOWEST_SCORE, low: LOWEST_SCORE },
  }).runMutationTest();
}

const folders = {};
for (const name of positionals.length > 0 ? positionals.flatMap(partsCalled) : Object.keys(PARTS)) {
  const row = (folders[PARTS[name].folder] ??= { Killed: 0, Timeout: 0, Survived: 0, NoCoverage: 0 });
  for (const { status } of await mutate(name)) row[status] = (row[status] ?? 0) + 1;
  const detected = row.Killed + row.Timeout;
  row.Score = Math.floor((10_000 * detected) / (detected + row.Survived + row.NoCoverage)) / 100;
}
console.table(folders);
if (Object.values(folders).some(({ Score }) => Score < LOWEST_SCORE)) process.exitCode = 1;
