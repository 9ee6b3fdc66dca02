/** Where the engine decides that code has run away or is stuck. */
export interface Limits {
  /** Calls to one port. Default 2,000,000, and less for ports whose calls are heavy. */
  readonly calls?: number;
  /** Failed calls to one port. Default 100,000. */
  readonly failedCalls?: number;
  /** The share of Node's heap limit at which a busy port is stopped. Default 0.75. */
  readonly heap?: number;
  /**
   * Times that one timer may lead to another in one `clock.run`. Default 250,000.
   * `clock.advance`, which always ends, allows ten times as many.
   */
  readonly timers?: number;
  /** Real milliseconds that `clock.run` waits when nothing at all is happening. Default 3,000. */
  readonly stuckMs?: number;
  /** Real milliseconds that time waits for real work to make progress. Default 30,000. */
  readonly realWorkMs?: number;
}

export const DEFAULT_LIMITS = {
  calls: 2_000_000,
  failedCalls: 100_000,
  heap: 0.75,
  timers: 250_000,
  stuckMs: 3_000,
  realWorkMs: 30_000,
} as const satisfies Limits;

/** Checks the limits that a user gave, and fills in the rest. */
export function withDefaults(given: Limits = {}): Required<Limits> {
  const limits: Required<Limits> & Record<string, number> = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
      throw new TypeError(
        `There is no limit "${name}". The limits are ${Object.keys(DEFAULT_LIMITS).join(", ")}.`,
      );
    }
    if (value === undefined) continue;
    if (!(typeof value === "number" && value > 0)) {
      throw new RangeError(
        `The limit "${name}" must be a number above 0, or Infinity, and is ${String(value)}.`,
      );
    }
    limits[name] = value;
  }
  return limits;
}
