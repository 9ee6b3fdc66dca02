import type { Call } from "../engine/index.js";
import { either, FLAG, FUNCTION, listOf, oneOf, TEXT } from "../options/index.js";
import { Exploration, type ExplorationResult } from "./exploration.js";
import { faultsOf } from "./faults.js";
import { checkOptions, RERUN_RULES, type RerunOptions } from "./options.js";
import { type Action, answeredLate, planOf, printStep, type Step } from "./plan.js";
import type { ActCall } from "./program.js";
import type { Run } from "./run.js";
import { notDeterministic } from "./sameness.js";
import type { Scenario } from "./scenario.js";

/** Ports or methods by name, such as `"http"` and `"fs.rename"`, or a test of a call and a fault's name. */
export type CallFilter = string | readonly string[] | ((call: Call, fault: string) => boolean);

/** How `sweepFaults` explores. */
export interface SweepOptions extends RerunOptions {
  /** Faults only these calls. */
  readonly only?: CallFilter | undefined;
  /** Never faults these calls. */
  readonly except?: CallFilter | undefined;
  /** With 2, each later call of each faulted run is faulted too, which reaches retries and clean-up. Default 1. */
  readonly depth?: 1 | 2 | undefined;
  /** With `false`, no call is left unanswered, so a missing timeout is no failure. Default `true`. */
  readonly hangs?: boolean | undefined;
}

const MOST_STALLS = 3;

const FILTER = either(TEXT, listOf(TEXT), FUNCTION);

const RULES = {
  only: FILTER,
  except: FILTER,
  depth: oneOf(1, 2),
  hangs: FLAG,
  ...RERUN_RULES,
};

const CRASHES = [
  { kind: "crash", name: "crash-before" },
  { kind: "crash", name: "crash-after" },
] as const satisfies Action[];

function matches(names: CallFilter, { entry, label }: ActCall, fault: string): boolean {
  if (typeof names === "function") return names(entry, fault);
  return [names].flat().some((name) => label === name || label.startsWith(`${name}.`));
}

/** Every step that can be added to a run's plan. Each is after the run's own, so no pair is tried twice. */
function nextSteps({ program, steps }: Run, { only, except, hangs = true }: SweepOptions): Step[] {
  if (program.crash) return [];
  return program.calls.slice(program.calls.findLastIndex((call) => call.step) + 1).flatMap((call) => {
    const { entry, label, nth, isAsync } = call;
    if (entry.details.isBuilder) return [];
    const faults = faultsOf(entry, isAsync)
      .filter((fault) => hangs || !fault.hangs)
      .map(({ name }) => ({ kind: "fault" as const, name }));
    return [...faults, ...(steps.recover ? CRASHES : [])]
      .filter(
        ({ name }) =>
          (only === undefined || matches(only, call, name)) && !(except && matches(except, call, name)),
      )
      .map((action) => ({ label, nth, isAsync, ...action }));
  });
}

/** A misspelt name in `only` would leave its calls unswept, and the sweep green. */
function requireNamesMet(exploration: Exploration, clean: Run, { only = [], depth }: SweepOptions): void {
  // At depth 2, a name may be for a call that only a fault leads to.
  if (typeof only === "function" || depth === 2) return;
  const isMet = (name: string): boolean =>
    name in clean.ports || clean.program.calls.some((call) => matches(name, call, ""));
  const unmet = [only].flat().find((name) => !isMet(name));
  if (unmet)
    throw exploration.error(`refused the option \`only\`: the act makes no call to "${unmet}".`, clean);
}

/**
 * A fault shows a missing `await`, but some calls have none, such as closing a file that was only read. Those
 * that the act went past are answered late, which leaves them in flight at its end if nothing waits for them.
 */
async function findUnawaited(exploration: Exploration, { program }: Run): Promise<void> {
  const late = program.calls
    .filter(({ entry, isAsync, isOvertaken }) => {
      return isAsync && isOvertaken && !entry.owner.port.traits.isUsers && faultsOf(entry, true).length === 0;
    })
    .map(answeredLate);
  if (late.length === 0) return;
  const run = await exploration.attempt(planOf(late));
  if (run.has("unawaited")) exploration.note(run);
}

async function sweep(exploration: Exploration, options: SweepOptions): Promise<void> {
  const clean = await exploration.baseline();
  const firsts = nextSteps(clean, options);
  if (firsts.length === 0) {
    const fix =
      (options.only ?? options.except)
        ? "Check the names in `only` and `except`."
        : "Clock, random, env and logger calls never fail.";
    throw exploration.error(`refused the scenario: none of its calls has a fault to try. ${fix}`, clean);
  }

  requireNamesMet(exploration, clean, options);
  await findUnawaited(exploration, clean);

  let stalls = 0;
  async function attempt(steps: readonly Step[]): Promise<Run> {
    const run = await exploration.attempt(planOf(steps));
    const met = run.stepsMet;
    const missed = steps.find((step) => !met.includes(step));
    // Real work may end in another order, and so lead to other calls after a fault.
    if (missed && !(met.length > 0 && run.engine.time.hasSeenRealWork)) {
      throw exploration.error(
        notDeterministic(`A rerun did not make call ${missed.nth} to ${missed.label} as before.`),
        run,
      );
    }
    exploration.note(run);
    if (run.has("stalled") && ++stalls === MOST_STALLS)
      throw new Error(`${MOST_STALLS} runs never ended, and each of those takes real time.`);
    return run;
  }

  exploration.planned = exploration.runs + firsts.length;
  // All single faults go first, so that each failure is told by its simplest run.
  const pairs = new Map<Step, Step[]>();
  // Most runs have the same second steps, and sharing them keeps a deep sweep small.
  const known = new Map<string, Step>();
  const shared = (step: Step): Step => {
    const key = printStep(step);
    return known.get(key) ?? known.set(key, step).get(key)!;
  };
  let queued = 0;
  for (const first of firsts) {
    const run = await attempt([first]);
    if (options.depth !== 2 || run.findings.length > 0 || queued > exploration.maxRuns) continue;
    const seconds = nextSteps(run, options).map(shared);
    queued += seconds.length;
    exploration.planned += seconds.length;
    pairs.set(first, seconds);
  }
  for (const [first, seconds] of pairs) {
    for (const second of seconds) await attempt([first, second]);
  }
}

/**
 * Runs a scenario cleanly, then again for each fault that each of its calls can really suffer, and checks
 * every run. With a `recover` step it is also crashed at each call. Rejects with all its failures.
 */
export async function sweepFaults<Value>(
  scenario: Scenario<Value>,
  options: SweepOptions = {},
): Promise<ExplorationResult> {
  const explorer = "sweepFaults";
  const ports = checkOptions(explorer, options, RULES);
  const { maxRuns, replay, signal } = options;
  return Exploration.of({ explorer, scenario, ports, maxRuns, signal, canReplay: true }, (exploration) =>
    replay === undefined ? sweep(exploration, options) : exploration.replay(replay),
  );
}
