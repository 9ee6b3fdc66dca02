// npm run mutation -- [--incremental | --sample N [--seed S]] [--workers N] [folder or part…]
// With --incremental, a mutant keeps its last result while its code and its tests look unchanged.
// With --sample, N mutants of each part are drawn by the seed, and only they are run.
import { parseArgs } from "node:util";
import { Stryker } from "@stryker-mutator/core";
import { PARTS, REAL_CODE } from "./parts.js";

const LOWEST_SCORE = 90;

const { values, positionals } = parseArgs({
  options: {
    incremental: { type: "boolean", default: false },
    sample: { type: "string" },
    seed: { type: "string", default: "1" },
    workers: { type: "string", default: "2" },
  },
  allowPositionals: true,
});

function countOf(option) {
  if (/^[1-9]\d*$/.test(values[option])) return Number(values[option]);
  throw new Error(`--${option} takes a whole number from 1, and was given "${values[option]}".`);
}

const isSampled = values.sample !== undefined;
if (isSampled && values.incremental) throw new Error("Choose one of --sample and --incremental.");
if (isSampled) process.env.MUTATION_SAMPLE = JSON.stringify({ size: countOf("sample"), seed: values.seed });

function partsCalled(word) {
  const names = Object.keys(PARTS).filter((name) => name === word || PARTS[name].folder === word);
  if (names.length > 0) return names;
  throw new Error(`There is no part "${word}". Choose from: fakes, ${Object.keys(PARTS).join(", ")}.`);
}

function mutate(name) {
  process.env.MUTATION_PART = name;
  return new Stryker({
    mutate: [PARTS[name].mutate, "!**/*.{test,test-d,fixture}.ts", ...REAL_CODE.map((files) => `!${files}`)],
    plugins: ["./scripts/mutation/plugin.js"],
    testRunner: "warm-vitest",
    coverageAnalysis: "perTest",
    concurrency: countOf("workers"),
    // This only ends a loop that never yields. The worker ends a test that hangs.
    timeoutMS: 30_000,
    maxTestRunnerReuse: 500,
    ignorePatterns: ["/*", "!/src", "!/scripts", "!/tests", "!/package.json", "!/tsconfig.json"],
    // Stryker needs TypeScript's JavaScript API to rewrite a tsconfig, and TypeScript 7 has none.
    tsconfigFile: "none",
    disableTypeChecks: false,
    incremental: !isSampled,
    incrementalFile: `reports/mutation/${name}.json`,
    force: !values.incremental,
    reporters: [...(isSampled ? ["sample", "json"] : []), "progress", "clear-text", "html"],
    jsonReporter: { fileName: `reports/mutation/${name}.sample.json` },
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
