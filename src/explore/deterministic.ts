import type { FakePortsOptions } from "../fakes/ports.js";
import { numberBetween } from "../options/index.js";
import { describeDifference } from "./difference.js";
import { Exploration, type ExplorationResult } from "./exploration.js";
import { freeze, freezeState } from "./freeze.js";
import { GeneratedValues } from "./generated.js";
import { checkOptions } from "./options.js";
import { CLEAN_PLAN } from "./plan.js";
import { letRealTimePass } from "./real-time.js";
import type { Run } from "./run.js";
import { differInHeaders, notDeterministic, requireSameCalls } from "./sameness.js";
import type { Scenario } from "./scenario.js";

/** How `assertDeterministic` runs. Each run's ports get the options of `createFakePorts`. */
export interface DeterminismOptions extends FakePortsOptions {
  /** The real time between the two runs. Default 1 ms; 1,000 also exposes a time that is cut to seconds. */
  readonly tickMs?: number | undefined;
}

const RULES = { tickMs: numberBetween(1, 60_000) };

/** Has a run's `clock.holdFor` note what real work gives, since the journal does not hold that. */
function noteRealAnswers({ ports: { clock } }: Run): unknown[] {
  const { holdFor } = clock;
  const answers: unknown[] = [];
  clock.holdFor = (work) => {
    const at = answers.push(undefined) - 1;
    return holdFor(work).then((answer) => (answers[at] = answer));
  };
  return answers;
}

/**
 * Runs a scenario twice, with the real clock ticking in between, and rejects at the first point where the
 * journals, the act's outcomes or the snapshots differ. That exposes a stray `Date.now()` or `Math.random()`.
 */
export async function assertDeterministic<Value>(
  scenario: Scenario<Value>,
  options: DeterminismOptions = {},
): Promise<ExplorationResult> {
  const explorer = "assertDeterministic";
  const ports = checkOptions(explorer, options, RULES);
  return Exploration.of({ explorer, scenario, ports }, async (exploration) => {
    const ends: { outcome: unknown; snapshot: unknown }[] = [];
    const answers: unknown[] = [];
    const prepare = (run: Run): unknown => answers.push(noteRealAnswers(run));
    async function play(run: Run): Promise<void> {
      await run.act(CLEAN_PLAN);
      ends.push({
        outcome: freeze(run.outcome),
        snapshot: freezeState(await run.inspect("snapshot", () => run.steps.snapshot?.())),
      });
      await run.check();
    }

    async function playLater(): Promise<Run> {
      await letRealTimePass(options.tickMs ?? 1);
      return exploration.run(play, prepare);
    }

    let first = exploration.passed(await exploration.run(play, prepare));
    let second = await playLater();
    // A client that outlives a run, such as Stripe's, reports on its last request in its next. That settles after one run.
    if (second.findings.length === 0 && differInHeaders([first, second])) {
      for (const list of [ends, answers]) list.shift();
      [first, second] = [second, await playLater()];
    }
    const generated = new GeneratedValues();
    generated.learn(freeze(answers[0]), freeze(answers[1]));
    requireSameCalls(exploration, [first, second], generated);
    exploration.passed(second);
    for (const name of ["outcome", "snapshot"] as const) {
      const place = generated.unexplained(ends[0]![name], ends[1]![name]);
      if (!place) continue;
      const detail = describeDifference(name, place, [first, second]);
      throw exploration.error(
        notDeterministic(`Two runs made the same calls, and yet:\n  ${detail}`),
        second,
      );
    }
    exploration.requireCalls(first);
  });
}
