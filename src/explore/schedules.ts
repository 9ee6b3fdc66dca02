import { Seeded } from "../engine/index.js";
import { either, numberBetween, wholeNumberFrom } from "../options/index.js";
import { Deadlines } from "./deadlines.js";
import { Exploration, type ExplorationResult } from "./exploration.js";
import { checkOptions, RERUN_RULES, type RerunOptions } from "./options.js";
import { type Plan, planOf } from "./plan.js";
import type { Run } from "./run.js";
import type { Scenario } from "./scenario.js";

const DEFAULT_SEEDS = 200;
const DEFAULT_LATENCY_MS = 500;

/** The share of slow calls, by turns. A rare slow call lets other work overtake it by many calls. */
const SLOW_SHARES = [0.5, 0.2, 0.05];

/** The most runs that are spent on making a failure simpler. */
const SHRINKING_RUNS = 150;
/** A trial makes up to two attempts, and an attempt up to two runs. */
const RUNS_IN_A_TRIAL = 4;

/** The most microtasks or turns by which one of two overlapping calls starts late. A statement on PGlite takes about 40. */
const LONGEST_LAG = 300;

/** How `exploreSchedules` explores. */
export interface ScheduleOptions extends RerunOptions {
  /** How many schedules to try, from seed 1 up, or the seeds themselves. Default 200. */
  readonly seeds?: number | readonly number[] | undefined;
  /**
   * The most virtual time that is added to one call. By default 500 ms, and no run counts in which that sets off
   * a timeout or passes a deadline which the clean run beat. With this option, timeouts may fire.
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

/** The methods whose every call gave a promise, each with whether it is a user's. */
function asyncLabels({ program }: Run): Map<string, boolean> {
  const labels = new Map(
    program.calls.map(({ label, entry }) => [label, entry.owner.port.traits.isUsers === true]),
  );
  for (const { label, isAsync } of program.calls) if (!isAsync) labels.delete(label);
  return labels;
}

/** The user's methods whose calls overlap under a seed: for a third of the seeds, all of them or just one. */
function overlapping(seed: number, labels: ReadonlyMap<string, boolean>): Set<string> {
  const random = new Seeded(seed, "overlap");
  const users = [...labels.keys()].filter((label) => labels.get(label));
  if (random.float() >= 1 / 3) return new Set();
  return new Set(random.float() < 0.5 ? users : users.splice(random.uint32() % users.length, 1));
}

/** Delays each async call before its effect, after it, or both; or has it overlap another. */
function seededPlan(seed: number, maxMs: number, labels: ReadonlyMap<string, boolean>): Plan {
  const random = new Seeded(seed, "schedule");
  const slowShare = SLOW_SHARES[Math.abs(seed) % SLOW_SHARES.length]!;
  const overlaps = overlapping(seed, labels);
  // Whole milliseconds read better, where there are enough of them to tell calls apart.
  const grain = maxMs >= 50 ? 1 : 10_000;
  const round = (ms: number): number => Math.floor(ms * grain) / grain;
  return (label, nth) => {
    if (!labels.has(label)) return undefined;
    const target = { label, nth, isAsync: true };
    if (overlaps.has(label) && random.float() < 0.85) {
      const lag = random.float() < 0.5 ? 0 : Math.floor(LONGEST_LAG * random.float() ** 2);
      return {
        ...target,
        kind: "overlap",
        wait: round(maxMs),
        lag,
        unit: random.float() < 0.7 ? "ticks" : "turns",
      };
    }
    const total = random.float() * (random.float() < slowShare ? maxMs : maxMs / 25);
    const share = [0, 1, random.float()][random.uint32() % 3]!;
    const [before, after] = [round(total * share), round(total * (1 - share))];
    return before + after > 0 ? { ...target, kind: "latency", before, after } : undefined;
  };
}

/** Makes a run, and gives it only if it failed for a reason that counts. */
type Trial = (plan: Plan) => Promise<Run | undefined>;

/** Drops the delays that a failure does not need, in halves and then one by one. */
async function shrink(exploration: Exploration, failed: Run, trial: Trial): Promise<Run> {
  const kinds = (run: Run): string => run.findings.map(({ kind }) => kind).join();
  // Each stuck run costs real time.
  if (kinds(failed).includes("stalled")) return failed;
  const lastRoom = Math.max(exploration.room - SHRINKING_RUNS, RUNS_IN_A_TRIAL - 1);
  let steps = failed.stepsMet;
  for (let size = steps.length >> 1; size > 0; size >>= 1) {
    for (let at = 0; at < steps.length && exploration.room > lastRoom;) {
      const run = await trial(planOf(steps.toSpliced(at, size)));
      if (run && kinds(run) === kinds(failed)) [failed, steps] = [run, run.stepsMet];
      else at += size;
    }
  }
  return failed;
}

/**
 * A trial in which a timeout is no failure: neither a timer that the clean run beat, nor a deadline that the
 * code reads from the clock. The second shows by passing when the clock's readings leave the latency out.
 */
function sparingTimeouts(exploration: Exploration, deadlines: Deadlines, isBold: boolean): Trial {
  return async (plan) => {
    const run = await exploration.attempt(plan, (fresh) => isBold && deadlines.guard(fresh));
    if (run.findings.length === 0 || run.isVoid || (isBold && deadlines.hasTimedOut(run))) return undefined;
    if (exploration.room === 0) return run;
    const hidden = await exploration.attempt(
      planOf(run.stepsMet),
      ({ program }) => (program.latency.isHidden = true),
    );
    return hidden.findings.length > 0 ? run : undefined;
  };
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
  const plainly: Trial = (plan) =>
    exploration.attempt(plan).then((run) => (run.findings.length > 0 ? run : undefined));
  const total = typeof seeds === "number" ? seeds : seeds.length;
  for (let at = 0; at < total; at++) {
    exploration.planned = exploration.runs + total - at;
    const seed = typeof seeds === "number" ? at + 1 : seeds[at]!;
    // Half of the seeds go past what is sure to be safe, and count only if no timeout fires.
    const isBold = safeMs < fullMs && seed % 2 === 0;
    const trial = maxLatencyMs === undefined ? sparingTimeouts(exploration, deadlines, isBold) : plainly;
    const failed = await trial(seededPlan(seed, isBold ? fullMs : safeMs, labels));
    if (failed) exploration.passed(await shrink(exploration, failed, trial), ` under seed ${seed}`);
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
  const { maxRuns, replay, signal } = options;
  return Exploration.of({ explorer, scenario, ports, maxRuns, signal, canReplay: true }, (exploration) =>
    replay === undefined ? explore(exploration, options) : exploration.replay(replay),
  );
}
