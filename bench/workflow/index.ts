// Workflows, here and under @workflow/vitest. `tsx bench/workflow/index.ts` prints one round of the three steps.
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Measure } from "../growth/measures.ts";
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

const threeStepTests =
  (first: number, timed: number) =>
  (from: string): string =>
    `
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

/** `job` is an expression that gives `n`. It is run small first, which is not timed. */
const sizedTest =
  (job: string, n: number) =>
  (from: string): string =>
    `
  import { expect, test } from "${from}";
  import { resumeHook, start } from "workflow/api";
  import { liveBytes } from ${JSON.stringify(join(BENCH, "workload.ts"))};
  import * as flows from "./sized.js";
  const result = async (flow, ...args) => (await start(flow, args)).returnValue;
  const all = async (n, each) => (await Promise.all(Array.from({ length: n }, (_, id) => each(id)))).length;
  test.for([2, ${n}])("%i", { timeout: 500_000 }, async (n, { clock, workflow }) => {
    const real = (work) => (clock ? clock.holdFor(work) : work());
    const before = await real(liveBytes);
    const [cpu, wall] = [process.cpuUsage(), await real(() => performance.now())];
    const act = async () => ${job};
    expect(await (clock ? clock.run(act) : act())).toBe(n);
    const { user, system } = process.cpuUsage(cpu);
    const sample = { cpu: (user + system) / 1000, wall: (await real(() => performance.now())) - wall };
    console.log("SAMPLE", JSON.stringify({ ...sample, bytes: (await real(liveBytes)) - before }));
  });`;

const lastSample = ({ output }: { output: string }): Sample =>
  JSON.parse([...output.matchAll(/SAMPLE (.*)/g)].at(-1)![1]!) as Sample;

/** Runs tests of a file of workflows, in a project that has the built package installed and keeps its caches. */
function vitest(
  contender: Contender,
  workflows: string,
  tests: (from: string) => string,
): Sample & { output: string } {
  const [imports, plugin, from] = SET_UPS[contender];
  const project = join(ROOT, ".scratch", `bench-${workflows}-${from.replace("/", "-")}`);
  const installed = join(project, "node_modules/stillport");
  rmSync(installed, { recursive: true, force: true });
  mkdirSync(installed, { recursive: true });
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(installed, name), { recursive: true });
  cpSync(join(BENCH, `workflow/${workflows}.ts`), join(project, `${workflows}.ts`));
  writeFileSync(join(project, "package.json"), '{ "name": "app", "type": "module" }');
  writeFileSync(join(project, "tsconfig.json"), "{}");
  writeFileSync(join(project, "vitest.config.js"), `${imports} export default { plugins: [${plugin}] };`);
  writeFileSync(join(project, "runs.test.js"), tests(from));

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
  lastSample(vitest(contender, "three-steps", threeStepTests(WARM_UP, RUNS)));

/** The whole command for a file of one such test, with a warm cache. */
export const fileStart = (contender: Contender) => (): Sample => {
  vitest(contender, "three-steps", threeStepTests(1, 0));
  const { wall, cpu } = vitest(contender, "three-steps", threeStepTests(1, 0));
  return { wall, cpu };
};

function sized(size: number, job: string, contender: Contender = "Stillport"): Measure {
  return { size, sample: (n) => lastSample(vitest(contender, "sized", sizedTest(job, n))) };
}

/** The SDK's own replay is quadratic, above all in a fan-out, so its own World is timed beside that. */
export const WORKFLOW_JOBS: Readonly<Record<string, Measure>> = {
  "workflow: N steps in turn": sized(2000, "result(flows.inTurn, n)"),
  "workflow: N steps at once": sized(200, "result(flows.atOnce, n)"),
  "workflow: N steps at once, under @workflow/vitest": sized(
    200,
    "result(flows.atOnce, n)",
    "@workflow/vitest",
  ),
  "workflow: N sleeps": sized(300, "result(flows.sleeps, n)"),
  "workflow: a step given N rows": sized(1e5, "result(flows.rows, n)"),
  "workflow: a stream of N chunks": sized(
    1e4,
    "(await Array.fromAsync((await start(flows.chunks, [n])).getReadable())).length",
  ),
  "workflow: N runs at once, each with a hook": sized(
    500,
    "all(n, (id) => Promise.all([result(flows.hooked, `t${id}`), workflow.waitForHook(`t${id}`).then(({ token }) => resumeHook(token, id))]))",
  ),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const measure of [eachRun, fileStart])
    for (const contender of Object.keys(SET_UPS) as Contender[])
      console.log(measure.name, contender, measure(contender)());
}
