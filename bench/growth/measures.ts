import { report, type Sample, sampleOf } from "../sample.ts";
import { vitest } from "../suite/run.ts";

/** Something that is timed once at its size, and once at a tenth of that. */
export interface Measure {
  readonly size: number;
  sample(n: number): Sample;
}

/** The jobs that `bench:features` also times, on small inputs. */
export const JOB_MODULES = ["recording", "bridge", "ai", "io", "reports"].map((name) => `growth/${name}.ts`);

/** The workloads of a module by name, each with its size if it is a job. The module is loaded in another process. */
export function sizesIn(module: string): Record<string, number> {
  const sizes = `Object.entries((await import("./${module}")).workloads).map(([name, { size = 0 }]) => [name, size])`;
  return report("--input-type=module", "--eval", `console.log(JSON.stringify(Object.fromEntries(${sizes})))`);
}

export function measuresIn(module: string): [string, Measure][] {
  return Object.entries(sizesIn(module)).map(([name, size]) => [
    name,
    { size, sample: (n) => sampleOf(module, name, n, 0) },
  ]);
}

export function manyTests(FIXTURE: "busy" | "none"): Measure {
  function sample(n: number): Sample {
    const { output, ...times } = vitest("many", 1, "shared", { FIXTURE, TESTS: String(n), WEIGH: "1" });
    return { ...times, bytes: Number(/held (-?\d+) bytes/.exec(output)![1]) };
  }
  return { size: 1e4, sample };
}
