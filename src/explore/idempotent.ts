import type { FakePortsOptions } from "../fakes/ports.js";
import { describeDifference, firstDifference, type Place } from "./difference.js";
import { Exploration, type ExplorationResult } from "./exploration.js";
import { freezeState, isOpaque } from "./freeze.js";
import { checkOptions } from "./options.js";
import { CLEAN_PLAN } from "./plan.js";
import type { Run } from "./run.js";
import type { Scenario } from "./scenario.js";

async function stateOf(run: Run): Promise<unknown> {
  if (!run.steps.snapshot) {
    throw new TypeError(
      "assertIdempotent needs a `snapshot` step that gives the state to compare, such as snapshot: () => ports.fs.tree().",
    );
  }
  const state = freezeState(await run.inspect("snapshot", () => run.steps.snapshot!()));
  if (run.findings.length > 0 || !isOpaque(state)) return state;
  throw new TypeError(
    "The scenario's `snapshot` gave something that cannot be compared: undefined, a function, a fake, or an object that shows no state. Return the state as data, such as ports.fs.tree() or [...repo.rows].",
  );
}

function actAgain(run: Run): Promise<void> {
  run.headings.set(run.engine.callsMade, "the second act");
  return run.act(CLEAN_PLAN);
}

/** The states after one act and after another, each once its timers have fired: the first's, up to `until`. */
async function withTimersBetween(exploration: Exploration, until: number | undefined): Promise<unknown[]> {
  const states: unknown[] = [];
  const run = await exploration.run(async (fresh) => {
    await fresh.act(CLEAN_PLAN);
    await fresh.fireTimers(until);
    states.push(await stateOf(fresh));
    await actAgain(fresh);
    await fresh.fireTimers();
    states.push(await stateOf(fresh));
  });
  exploration.passed(run);
  return states;
}

/**
 * Timers changed the state after two acts in a row. It must be the state that they leave after one act, which
 * only another run can show. Where runs differ anyway, as with a database's ids, one run must do.
 */
async function changeByTimers(
  exploration: Exploration,
  twice: Run,
  end: unknown,
): Promise<Place | undefined> {
  const { timers, elapsed } = twice.engine.time;
  const until = timers.size > 0 ? elapsed : undefined;
  const [once, again] = await withTimersBetween(exploration, until);
  const place = firstDifference(once, end);
  if (!place) return undefined;
  const [control] = await withTimersBetween(exploration, until);
  return firstDifference(once, control) ? firstDifference(once, again) : place;
}

async function explore(exploration: Exploration): Promise<void> {
  const states: unknown[] = [];
  let hasTimerRunBetween = false;
  const run = await exploration.run(async (twice) => {
    const { timers } = twice.engine.time;
    await twice.act(CLEAN_PLAN);
    states.push(await stateOf(twice));
    await twice.check();
    const left = new Set(timers.sorted());
    twice.onFiring = (timer) => (hasTimerRunBetween ||= states.length === 1 && left.has(timer));
    await actAgain(twice);
    states.push(await stateOf(twice));
    const { callsMade } = twice.engine;
    if (!(await twice.fireTimers())) return;
    twice.headings.set(callsMade, "the timers that were left");
    states.push(await stateOf(twice));
  });
  exploration.requireCalls(exploration.passed(run));
  const [first, second] = states;
  let place = firstDifference(first, second);
  if (place ? hasTimerRunBetween : firstDifference(second, states.at(-1)))
    place = await changeByTimers(exploration, run, states.at(-1));
  if (!place) return;
  const detail = describeDifference("snapshot", place, [run, run]);
  throw exploration.error(`found that acting a second time changed the state:\n  ${detail}`, run);
}

/**
 * Acts twice on the same ports, and rejects if the second act changes what the scenario's `snapshot` gives,
 * at once or through a timer. `check` is run after the first act. The second may be refused.
 */
export async function assertIdempotent<Value>(
  scenario: Scenario<Value>,
  options: FakePortsOptions = {},
): Promise<ExplorationResult> {
  const explorer = "assertIdempotent";
  return Exploration.of({ explorer, scenario, ports: checkOptions(explorer, options, {}) }, explore);
}
