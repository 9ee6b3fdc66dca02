import type { FakePortsOptions } from "../fakes/ports.js";
import { numberBetween } from "../options/index.js";
import { difference, freeze } from "./difference.js";
import { CLEAN_PLAN, Exploration, type ExplorationResult } from "./exploration.js";
import { checkOptions } from "./options.js";
import type { Run } from "./run.js";
import { letRealTimePass, notDeterministic, requireSameCalls } from "./sameness.js";
import type { Scenario } from "./scenario.js";

/** How `assertDeterministic` runs. Each run's ports get the options of `createFakePorts`. */
export interface DeterminismOptions extends FakePortsOptions {
  /** The real time between the two runs. Default 1 ms; 1,000 also exposes a time that is cut to seconds. */
  readonly tickMs?: number | undefined;
}

const RULES = { tickMs: numberBetween(1, 60_000) };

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
    async function play(run: Run): Promise<void> {
      await run.act(CLEAN_PLAN);
      ends.push({
        outcome: freeze(run.outcome),
        snapshot: freeze(await run.inspect("snapshot", () => run.steps.snapshot?.())),
      });
      await run.check();
    }

    const first = exploration.passed(await exploration.run(play));
    await letRealTimePass(options.tickMs ?? 1);
    const second = await exploration.run(play);
    requireSameCalls(exploration, first, second);
    exploration.passed(second);
    for (const name of ["outcome", "snapshot"] as const) {
      const detail = difference(name, [ends[0]![name], ends[1]![name]], [first, second]);
      if (detail)
        throw exploration.error(
          notDeterministic(`Two runs made the same calls, and yet:\n  ${detail}`),
          second,
        );
    }
    exploration.requireCalls(first);
  });
}
