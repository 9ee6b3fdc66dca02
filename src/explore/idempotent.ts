import type { FakePortsOptions } from "../fakes/ports.js";
import { difference, freeze, isOpaque } from "./difference.js";
import { CLEAN_PLAN, Exploration, type ExplorationResult } from "./exploration.js";
import { checkOptions } from "./options.js";
import type { Run } from "./run.js";
import type { Scenario } from "./scenario.js";

async function stateOf(run: Run): Promise<unknown> {
  const state = freeze(await run.inspect("snapshot", () => run.steps.snapshot!()));
  if (run.findings.length > 0 || (state !== undefined && !isOpaque(state))) return state;
  throw new TypeError(
    "The scenario's `snapshot` gave something that cannot be compared: undefined, a function, or an object with no public state. Return the state as data, such as ports.fs.tree() or [...repo.rows].",
  );
}

/**
 * Acts twice on the same ports, and rejects if the second act changes what the scenario's `snapshot`
 * gives, whether or not either act succeeded. `check` is run after the first.
 */
export async function assertIdempotent<Value>(
  scenario: Scenario<Value>,
  options: FakePortsOptions = {},
): Promise<ExplorationResult> {
  const explorer = "assertIdempotent";
  const ports = checkOptions(explorer, options, {});
  return Exploration.of({ explorer, scenario, ports }, async (exploration) => {
    const states: unknown[] = [];
    const run = await exploration.run(async (twice) => {
      if (!twice.steps.snapshot) {
        throw new TypeError(
          "assertIdempotent needs a `snapshot` step that gives the state to compare, such as snapshot: () => ports.fs.tree().",
        );
      }
      await twice.act(CLEAN_PLAN);
      states.push(await stateOf(twice));
      await twice.check();
      twice.headings.set(twice.engine.callsMade, "the second act");
      await twice.act(CLEAN_PLAN);
      states.push(await stateOf(twice));
    });
    exploration.requireCalls(exploration.passed(run));
    const detail = difference("snapshot", states, [run, run]);
    if (detail)
      throw exploration.error(`found that acting a second time changed the state:\n  ${detail}`, run);
  });
}
