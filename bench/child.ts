// Measures one workload in this process, and prints a Sample as JSON. To profile one, from bench/:
// node --cpu-prof child.ts speed/http.ts "fixed Stillport" 300 2000
import type { Sample } from "./sample.ts";
import { type Act, liveBytes, weighed, type Workloads } from "./workload.ts";

const [module, name, size, budgetMs] = process.argv.slice(2) as [string, string, string, string];
const { workloads } = (await import(`./${module}`)) as { workloads: Workloads };
const workload = workloads[name];
if (!workload) throw new Error(`${module} has no workload "${name}".`);

/** The last act, which keeps its state from being collected. */
let act: Act | undefined;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Acts at least once, each time on fresh state, until `ms` of CPU time is spent. */
async function measure(ms: number): Promise<Sample> {
  const end = cpuMs() + ms;
  let [wall, cpu, operations] = [0, 0, 0];
  do {
    act = await workload!(Number(size));
    const [cpuStart, wallStart] = [cpuMs(), performance.now()];
    operations += await act();
    wall += performance.now() - wallStart;
    cpu += cpuMs() - cpuStart;
  } while (cpuMs() < end);
  return { wall: wall / operations, cpu: cpu / operations };
}

async function steady(): Promise<Sample> {
  await measure(0); // Loads whatever is loaded on first use.
  await measure(Number(budgetMs));
  return measure(Number(budgetMs));
}

async function once(): Promise<Sample> {
  const warmUp = Math.floor(Number(size) / 100);
  if (warmUp > 0) await (await workload!(warmUp))();
  const before = await liveBytes();
  const sample = await measure(0);
  return { ...sample, bytes: weighed.bytes ?? (await liveBytes()) - before };
}

const sample = await (Number(budgetMs) > 0 ? steady() : once());
process.stdout.write(`\n${JSON.stringify(sample)}\n`, () => process.exit());
