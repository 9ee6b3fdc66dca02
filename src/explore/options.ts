import { type FakePortsOptions, PORT_OPTIONS } from "../fakes/ports.js";
import { checkFields, type FieldRule, TEXT, wholeNumberFrom } from "../options/index.js";

/** The options of the explorers that rerun a scenario many times. Each run's ports get those of `createFakePorts`. */
export interface RerunOptions extends FakePortsOptions {
  /**
   * Stops after so many runs, with `stoppedShort` in the result. Without it, an exploration that needs
   * more than 10,000 runs rejects.
   */
  readonly maxRuns?: number | undefined;
  /** Makes just one run: the one whose failure printed this value. */
  readonly replay?: string | undefined;
  /**
   * The test's signal. When it aborts, the exploration stops and adds its failures so far to the signal's
   * reason. Under Vitest that is the default, except in a concurrent test.
   */
  readonly signal?: AbortSignal | undefined;
}

const SIGNAL: FieldRule = ["an AbortSignal", (value) => value instanceof AbortSignal];

export const RERUN_RULES = { maxRuns: wholeNumberFrom(1), replay: TEXT, signal: SIGNAL };

/** Throws unless `options` holds only the ports' options and those in `rules`. Gives the ports' options. */
export function checkOptions(
  explorer: string,
  options: object,
  rules: Record<string, FieldRule>,
): FakePortsOptions {
  checkFields(`The options of ${explorer}`, options, { ...rules, ...PORT_OPTIONS });
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in PORT_OPTIONS));
}
