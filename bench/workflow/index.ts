// A workflow of three steps, here and under @workflow/vitest. `tsx bench/workflow/index.ts` prints one round.
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BENCH, run, type Sample } from "../sample.ts";

const ROOT = join(BENCH, "..");
const WARM_UP = 30;
const RUNS = 60;

const SET_UPS = {
  Stillport: [
    'import { stillport } from "stillport/config";',
    "stillport({ workflows: true })",
    "stillport/vitest",
  ],
  "@workflow/vitest": ['import { workflow } from "@workflow/vitest";', "workflow()", "vitest"],
} as const;

type Contender = keyof typeof SET_UPS;

const testFile = (from: string, first: number, timed: number): string => `
  import { expect, test } from "${from}";
  import { beforeAll, describe } from "vitest";
  import { start } from "workflow/api";
  import { threeSteps } from "./three-steps.js";
  const once = async (n) => expect(await (await start(threeSteps, [n])).returnValue).toBe(n + 6);
  const runs = (count) => test.for([...Array(count).keys()])("run %i", (n) => once(n));
  describe("first", () => runs(${first}));
  describe.runIf(${timed})("timed", () => {
    runs(${timed});
    beforeAll(() => {
      const [cpu, wall] = [process.cpuUsage(), performance.now()];
      return () => {
        const { user, system } = process.cpuUsage(cpu);
        const sample = { cpu: (user + system) / 1000 / ${timed}, wall: (performance.now() - wall) / ${timed} };
        console.log("SAMPLE", JSON.stringify(sample));
      };
    });
  });`;

/** Runs a file of tests in a project that has the built package installed, and keeps its caches. */
function vitest(contender: Contender, first: number, timed = 0): Sample & { output: string } {
  const [imports, plugin, from] = SET_UPS[contender];
  const project = join(ROOT, ".scratch", `bench-${from.replace("/", "-")}`);
  const installed = join(project, "node_modules/stillport");
  rmSync(installed, { recursive: true, force: true });
  mkdirSync(installed, { recursive: true });
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(installed, name), { recursive: true });
  cpSync(join(BENCH, "workflow/three-steps.ts"), join(project, "three-steps.ts"));
  writeFileSync(join(project, "package.json"), '{ "name": "app", "type": "module" }');
  writeFileSync(join(project, "tsconfig.json"), "{}");
  writeFileSync(join(project, "vitest.config.js"), `${imports} export default { plugins: [${plugin}] };`);
  writeFileSync(join(project, "runs.test.js"), testFile(from, first, timed));

  const command = [project, process.execPath, join(ROOT, "node_modules/vitest/vitest.mjs"), "run"];
  const start = performance.now();
  // The last line of `times` is the CPU time of Vitest and its workers.
  const output = run("sh", ["-c", 'cd "$1" && shift && "$@" && times', "sh", ...command]);
  const wall = performance.now() - start;
  const times = [...output.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return { wall, cpu: times.reduce((sum, [, m, s]) => sum + (Number(m) * 60 + Number(s)) * 1000, 0), output };
}

/** One test that runs the workflow, once the process is warm. */
export const eachRun = (contender: Contender) => (): Sample =>
  JSON.parse(/SAMPLE (.*)/.exec(vitest(contender, WARM_UP, RUNS).output)![1]!) as Sample;

/** The whole command for a file of one such test, with a warm cache. */
export const fileStart = (contender: Contender) => (): Sample => {
  vitest(contender, 1);
  const { wall, cpu } = vitest(contender, 1);
  return { wall, cpu };
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const measure of [eachRun, fileStart])
    for (const contender of Object.keys(SET_UPS) as Contender[])
      console.log(measure.name, contender, measure(contender)());
}
