import type { Promisable } from "type-fest";
import type { Outcome } from "../engine/index.js";
import type { FakePorts } from "../fakes/ports.js";
import { badArgument, checkFields, each, FLAG, FUNCTION } from "../options/index.js";

/** What an explorer did to one run. */
export interface RunFacts {
  /** The faults that struck, each with its call, such as `{ call: "fs.rm", fault: "io-error" }`. */
  readonly faults: readonly { readonly call: string; readonly fault: string }[];
  /** The act was crashed, and `recover` has run. */
  readonly crashed: boolean;
}

/** What a scenario gives once it has arranged its ports. Only `act` is faulted or delayed. */
export interface ScenarioSteps<Value = unknown> {
  /** The code under test. It runs under the virtual clock. */
  act(): Value;
  /** Throws, or gives `false` or `null`, if what must always hold does not. A crashed act's outcome is a failure named `CrashError`. */
  check?(outcome: Outcome<Awaited<Value>>, run: RunFacts): unknown;
  /** What the program does when it starts again. With it, `sweepFaults` also crashes the act at each call. */
  recover?(): unknown;
  /** The state that `assertIdempotent` and `assertDeterministic` compare. */
  snapshot?(): unknown;
  /** The act may reject even when no fault has struck. Without this, that fails the exploration. */
  readonly mayFail?: boolean | undefined;
}

/** Arranges fresh ports and gives the steps. It is called for each run, so make all state inside it. */
export type Scenario<Value = unknown> = (ports: FakePorts) => Promisable<ScenarioSteps<Value>>;

export const SCENARIO_FORM = "(ports) => ({ act, check?, recover?, snapshot?, mayFail? })";

const RULES = { ...each(["act", "check", "recover", "snapshot"], FUNCTION), mayFail: FLAG };

/** Gives `steps` back if it has the right form. A misspelt `check` would otherwise pass every run. */
export function checkedSteps(steps: ScenarioSteps): ScenarioSteps {
  const form = `A scenario has the form ${SCENARIO_FORM}.`;
  checkFields("What the scenario gives", steps, RULES, form);
  if (typeof steps.act !== "function") throw badArgument(`The scenario gave no \`act\`. ${form}`);
  return steps;
}
