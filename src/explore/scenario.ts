import { inspect } from "node:util";
import type { Promisable } from "type-fest";
import { isObject, type Outcome } from "../engine/index.js";
import type { FakePorts } from "../fakes/ports.js";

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
  /** Throws if what must always hold does not. A crashed act's outcome is a failure named `CrashError`. */
  check?(outcome: Outcome<Awaited<Value>>, run: RunFacts): unknown;
  /** What the program does when it starts again. With it, `sweepFaults` also crashes the act at each call. */
  recover?(): unknown;
  /** The state that `assertIdempotent` and `assertDeterministic` compare. */
  snapshot?(): unknown;
}

/** Arranges fresh ports and gives the steps. It is called for each run, so make all state inside it. */
export type Scenario<Value = unknown> = (ports: FakePorts) => Promisable<ScenarioSteps<Value>>;

export const SCENARIO_FORM = "(ports) => ({ act, check?, recover?, snapshot? })";

const STEPS = ["act", "check", "recover", "snapshot"];

/** Gives `steps` back if it has the right form. A misspelt `check` would otherwise pass every run. */
export function checkedSteps(steps: unknown): ScenarioSteps {
  const refuse = (fault: string): never => {
    throw new TypeError(`${fault} A scenario has the form ${SCENARIO_FORM}, and each step is a function.`);
  };
  if (!isObject(steps)) return refuse(`The scenario gave ${inspect(steps)}.`);
  const unknown = Object.keys(steps).find((key) => !STEPS.includes(key));
  if (unknown) refuse(`The scenario gave an unknown step, "${unknown}".`);
  for (const name of STEPS) {
    const step: unknown = Reflect.get(steps, name);
    if (typeof step !== "function" && (step !== undefined || name === "act"))
      refuse(`The scenario's \`${name}\` is not a function.`);
  }
  return steps as ScenarioSteps;
}
