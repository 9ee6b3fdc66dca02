import { JOB_MODULES, sizesIn } from "../growth/measures.ts";
import { progress, sampleOf, type Settings } from "../sample.ts";
import { duration, table } from "../table.ts";
import { vitest } from "../suite/run.ts";

const MODULES = [
  "features/ports.ts",
  "features/fs.ts",
  "features/remote.ts",
  "features/tools.ts",
  ...JOB_MODULES,
];
const SIZES = [1, 1000];
const RERUNS_TARGET = 2000;

/** What the `ports` fixture adds to a test: the difference from as many plain tests. */
function fixtureMs({ isQuick, time }: Settings): number {
  const tests = isQuick ? 3000 : 10_000;
  const ms = (FIXTURE: string): number =>
    vitest("many", 1, "shared", { FIXTURE, TESTS: String(tests) })[time];
  return (ms("idle") - ms("none")) / tests;
}

/** Every other feature, worst first. A name with "N" in it is also measured on a large input. */
export function tables(settings: Settings): string {
  const rows = MODULES.flatMap((module) =>
    Object.keys(sizesIn(module))
      .filter(settings.picks)
      .map((name) => {
        progress(name);
        const sizes = /\bN\b/.test(name) ? SIZES : [1];
        return {
          name,
          ms: sizes.map((size) => sampleOf(module, name, size, settings.isQuick ? 60 : 250)[settings.time]),
        };
      }),
  );
  const fixture = "fixture: added to each test";
  if (settings.picks(fixture)) rows.push({ name: fixture, ms: [fixtureMs(settings)] });
  if (rows.length === 0) return "";

  const lines = rows
    .toSorted((a, b) => b.ms[0]! - a.ms[0]!)
    .map(({ name, ms: [small, large] }) => {
      const perSecond = Math.round(1000 / small!);
      const verdict = `; target ${RERUNS_TARGET.toLocaleString("en")} ${perSecond >= RERUNS_TARGET ? "met" : "**missed**"}`;
      const rate = perSecond.toLocaleString("en") + (name.includes("a rerun") ? verdict : "");
      return [name, duration(small!), large === undefined ? "" : duration(large), rate];
    });
  return table(["Feature", "N = 1", "N = 1,000", "A second, at N = 1"], lines);
}
