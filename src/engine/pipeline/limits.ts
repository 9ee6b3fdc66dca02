import { checkFields, each } from "../../options/index.js";
import type { TimeLimits } from "../time/limits.js";

/** Where the engine decides that code has run away or is stuck. */
export interface Limits extends TimeLimits {
  /** Calls to one port. Default 2,000,000, and less for ports whose calls are heavy. */
  readonly calls?: number;
  /** Failed calls to one port. Default 100,000. */
  readonly failedCalls?: number;
  /** The share of Node's heap limit at which a busy port is stopped. Default 0.75. */
  readonly heap?: number;
}

export const DEFAULT_LIMITS = {
  calls: 2_000_000,
  failedCalls: 100_000,
  heap: 0.75,
  timers: 250_000,
  stuckMs: 3_000,
  realWaitMs: 3_000,
  realWorkMs: 30_000,
} as const satisfies Limits;

const RULES = each(Object.keys(DEFAULT_LIMITS), [
  "a number above 0, or Infinity",
  (value) => typeof value === "number" && value > 0,
]);

/** Checks the limits that a user gave, and fills in the rest. */
export function withDefaults(given?: Limits): Required<Limits> {
  if (given === undefined) return DEFAULT_LIMITS;
  checkFields("The option `limits`", given, RULES);
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(set) };
}
