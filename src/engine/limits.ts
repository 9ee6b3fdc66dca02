/** Where the engine decides that code has run away or is stuck. */
export interface Limits {
  /** Calls to one port. Default 2,000,000, and less for ports whose calls are heavy. */
  readonly calls?: number;
  /** Failed calls to one port. Default 100,000. */
  readonly failedCalls?: number;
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
  timers: 250_000,
  stuckMs: 3_000,
  realWorkMs: 30_000,
} as const satisfies Limits;
