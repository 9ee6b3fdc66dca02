import { median, progress, report, type Sample, sampleOf, type Settings } from "../sample.ts";
import { vitest } from "../suite/run.ts";
import { duration, figure, megabytes, table } from "../table.ts";

const TESTS = "tests in one worker";
const PLAIN_TESTS = "tests in one worker, without Stillport";

/** Each case's full size. All but the last two are in cases.ts. */
const SIZES = {
  "journaled calls, sync": 1e6,
  "journaled calls, async": 1e6,
  "pending timers": 1e5,
  "timers, cleared": 1e5,
  "files in one directory": 1e5,
  "bytes in a file": 1e8,
  "appends to one file": 1e5,
  "bytes in a request's body": 1e8,
  "bytes in a response's body": 1e8,
  "routes, each asked 20 times": 1000,
  "routes that start with a parameter, each asked 20 times": 1000,
  "calls under a failing assertion and a timeline": 1e6,
  "log entries under a failing assertion on all": 1e5,
  "explorer reruns": 1e5,
  [TESTS]: 1e4,
  [PLAIN_TESTS]: 1e4,
};

function sample(name: string, size: number): Sample {
  progress(`${size} ${name}`);
  if (name !== TESTS && name !== PLAIN_TESTS) return sampleOf("growth/cases.ts", name, size, 0);
  const env = { FIXTURE: name === TESTS ? "busy" : "none", TESTS: String(size), WEIGH: "1" };
  const { output, ...times } = vitest("many", 1, "shared", env);
  return { ...times, bytes: Number(/held (-?\d+) bytes/.exec(output)![1]) };
}

function growthLine(name: string, size: number, { isQuick, time }: Settings): string[] {
  const [tenth, full] = [size / 10, size].map((n) => {
    const samples = [sample(name, n)];
    // Only a short run is noisy enough to need repeating.
    if (!isQuick && samples[0]!.cpu < 2000) samples.push(sample(name, n), sample(name, n));
    return { ms: median(samples.map((one) => one[time])), bytes: median(samples.map((one) => one.bytes!)) };
  });
  return [
    `${size.toLocaleString("en")} ${name}`,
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
  const growth = Object.entries(SIZES)
    .filter(([name]) => settings.picks(`growth ${name}`))
    .map(([name, size]) => growthLine(name, size, settings));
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
