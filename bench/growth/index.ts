import { median, progress, report, type Sample, type Settings } from "../sample.ts";
import { duration, figure, megabytes, table } from "../table.ts";
import { WORKFLOW_JOBS } from "../workflow/index.ts";
import { JOB_MODULES, type Measure, measuresIn, manyTests } from "./measures.ts";

function growthLine(name: string, { size, sample }: Measure, { isQuick, time }: Settings): string[] {
  const [tenth, full] = [size / 10, size].map((n) => {
    progress(`${name}, at ${n}`);
    const samples = [sample(n)];
    // Only a short run is noisy enough to need repeating.
    if (!isQuick && samples[0]!.cpu < 2000) samples.push(sample(n), sample(n));
    return { ms: median(samples.map((one) => one[time])), bytes: median(samples.map((one) => one.bytes!)) };
  });
  return [
    name.replace(/\bN\b/, size.toLocaleString("en")),
    duration(tenth!.ms),
    duration(full!.ms),
    `${figure(full!.ms / tenth!.ms)}x`,
    megabytes(tenth!.bytes),
    megabytes(full!.bytes),
    // Below that, a ratio would show only noise.
    full!.bytes < 2e6 ? "flat" : `${figure(full!.bytes / tenth!.bytes)}x`,
  ];
}

function runawayLine(name: string, { time }: Settings): string[] {
  progress(name);
  try {
    const end = report<Required<Sample> & { words: string }>(
      "--max-old-space-size=1024",
      "growth/runaways.ts",
      name,
    );
    return [name, duration(end[time]), megabytes(end.bytes), end.words.split(/\s+/).slice(0, 14).join(" ")];
  } catch (error) {
    process.exitCode = 1;
    const isOutOfMemory = String(error).includes("heap out of memory");
    if (!isOutOfMemory) console.error(error);
    return [name, "", "", `**${isOutOfMemory ? "out of memory" : "not stopped"}**`];
  }
}

/** Each job at its size and at a tenth of it, then each endless program. */
export function tables(settings: Settings): string {
  const growth = Object.entries({
    ...Object.fromEntries(["growth/cases.ts", ...JOB_MODULES].flatMap(measuresIn)),
    ...WORKFLOW_JOBS,
    "N tests in one worker": manyTests("busy"),
    "N tests in one worker, without Stillport": manyTests("none"),
  })
    .filter(([name]) => settings.picks(`growth ${name}`))
    .map(([name, measure]) => growthLine(name, measure, settings));
  const runaways = report<string[]>("growth/runaways.ts")
    .filter((name) => settings.picks(`runaway ${name}`))
    .map((name) => runawayLine(name, settings));
  return [
    growth.length > 0 &&
      table(["Job", "Time at a tenth", "Time", "Ratio", "Held at a tenth", "Held", "Ratio"], growth),
    runaways.length > 0 &&
      table(["Runaway", "Time to the error", "Peak of the process", "The error's first words"], runaways),
  ]
    .filter(Boolean)
    .join("\n\n");
}
