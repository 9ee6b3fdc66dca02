/** Where the clock decides that code has run away or is stuck. */
export interface TimeLimits {
  /**
   * Times that one timer may lead to another in one `clock.run`. Default 250,000.
   * `clock.advance`, which always ends, allows ten times as many.
   */
  readonly timers?: number;
  /** Real milliseconds that `clock.run` waits when nothing at all is happening. Default 3,000. */
  readonly stuckMs?: number;
  /**
   * Real milliseconds that one `run` or `advance` spends on real timers, and that it waits for a silent
   * socket, child process or worker. Default 3,000.
   */
  readonly realWaitMs?: number;
  /** Real milliseconds that time waits for real work to make progress. Default 30,000. */
  readonly realWorkMs?: number;
}
