import { Seeded } from "../engine/index.js";
import { either, numberBetween, wholeNumberFrom } from "../options/index.js";
import { Deadlines } from "./deadlines.js";
import { Exploration, type ExplorationResult, stepsOf } from "./exploration.js";
import { checkOptions, RERUN_RULES, type RerunOptions } from "./options.js";
import { type Plan, planOf } from "./plan.js";
import type { Run } from "./run.js";
import type { Scenario } from "./scenario.js";

const DEFAULT_SEEDS = 200;
const DEFAULT_LATENCY_MS = 500;

/** The share of slow calls, by turns. A rare slow call lets other work overtake it by many calls. */
const SLOW_SHARES = [0.5, 0.2, 0.05];

/** The most runs that are spent on making a failure simpler. */
const SHRINKING_RUNS = 100;

/** How `exploreSchedules` explores. */
export interface ScheduleOptions extends RerunOptions {
  /** How many schedules to try, from seed 1 up, or the seeds themselves. Default 200. */
  readonly seeds?: number | readonly number[] | undefined;
  /**
   * The most virtual time that is added to one call. By default 500 ms, and no run counts in which that sets off
   * a timeout which the clean run beat. With this option, timeouts may fire.
   */
  readonly maxLatencyMs?: number | undefined;
}

const RULES = {
  seeds: either(wholeNumberFrom(1), [
    "a list of whole numbers",
    (seeds) => Array.isArray(seeds) && seeds.length > 0 && seeds.every(Number.isSafeInteger),
  ]),
  maxLatencyMs: numberBetween(0.001, Number.MAX_SAFE_INTEGER),
  ...RERUN_RULES,
};

/** The methods whose every call gave a promise. */
function asyncLabels({ program }: Run): Set<string> {
  const labels = new Set(program.calls.map(({ label }) => label));
  for (const { label, isAsync } of program.calls) if (!isAsync) labels.delete(label);
  return labels;
}

/** Delays each async call before its effect, after it, or both. */
function seededPlan(seed: number, maxMs: number, labels: ReadonlySet<string>): Plan {
  const random = new Seeded(seed, "schedule");
  const slowShare = SLOW_SHARES[Math.abs(seed) % SLOW_SHARES.length]!;
  // Whole milliseconds read better, where there are enough of them to tell calls apart.
  const grain = maxMs >= 50 ? 1 : 10_000;
  const round = (ms: number): number => Math.floor(ms * grain) / grain;
  return (label, nth) => {
    if (!labels.has(label)) return undefined;
    const total = random.float() * (random.float() < slowShare ? maxMs : maxMs / 25);
    const share = [0, 1, random.float()][random.uint32() % 3]!;
    const [before, after] = [round(total * share), round(total * (1 - share))];
    return before + after > 0 ? { label, nth, isAsync: true, kind: "latency", before, after } : undefined;
  };
}

/** Drops the delays that a failure does not need, in halves and then one by one. */
async function shrink(exploration: Exploration, failed: Run): Promise<Run> {
  const kinds = (run: Run): string => run.findings.map(({ kind }) => kind).join();
  // Each stuck run costs real time.
  if (kinds(failed).includes("stalled")) return failed;
  // An attempt may take two runs.
  const lastRoom = Math.max(exploration.room - SHRINKING_RUNS, 1);
  let steps = stepsOf(failed);
  for (let size = steps.length >> 1; size > 0; size >>= 1) {
    for (let at = 0; at < steps.length && exploration.room > lastRoom;) {
      const run = await exploration.attempt(planOf(steps.toSpliced(at, size)));
      if (kinds(run) === kinds(failed)) [failed, steps] = [run, stepsOf(run)];
      else at += size;
    }
  }
  return failed;
}

async function explore(exploration: Exploration, options: ScheduleOptions): Promise<void> {
  const { seeds = DEFAULT_SEEDS, maxLatencyMs } = options;
  const deadlines = new Deadlines();
  const clean = await exploration.baseline((run) => maxLatencyMs ?? deadlines.learn(run));
  const labels = asyncLabels(clean);
  if (labels.size === 0) {
    throw exploration.error(
      "refused the scenario: its act made no async call that could be delayed. Clock, random, env and logger calls never are.",
      clean,
    );
  }
  const fullMs = maxLatencyMs ?? DEFAULT_LATENCY_MS;
  const safeMs = maxLatencyMs ?? deadlines.safeLatency(clean, fullMs);
  const guard = deadlines.guard();
  for (let at = 0; at < (typeof seeds === "number" ? seeds : seeds.length); at++) {
    const seed = typeof seeds === "number" ? at + 1 : seeds[at]!;
    // Half of the seeds go past what is sure to be safe, and count only if no timeout fires.
    const isBold = safeMs < fullMs && seed % 2 === 0;
    const plan = seededPlan(seed, isBold ? fullMs : safeMs, labels);
    const run = await exploration.attempt(plan, isBold ? guard : undefined);
    if (run.findings.length > 0 && !run.isVoid)
      exploration.passed(await shrink(exploration, run), ` under seed ${seed}`);
  }
}

/**
 * Reruns a scenario under seeded latencies, so that concurrent calls take effect and are answered in
 * different orders, and checks every run. Rejects at the first failure, with only the delays that it needs.
 */
export async function exploreSchedules<Value>(
  scenario: Scenario<Value>,
  options: ScheduleOptions = {},
): Promise<ExplorationResult> {
  const explorer = "exploreSchedules";
  const ports = checkOptions(explorer, options, RULES);
  const { maxRuns, replay } = options;
  return Exploration.of({ explorer, scenario, ports, maxRuns, canReplay: true }, (exploration) =>
    replay === undefined ? explore(exploration, options) : exploration.replay(replay),
  );
}
