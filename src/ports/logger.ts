/** How much a line matters, by the name of the method that logs it. */
export type LogLevel = "debug" | "info" | "warn" | "error";

/** A log. `console` is one. A leading string may hold placeholders such as `%s`, as for `util.format`. */
export interface Logger {
  /** Logs detail for whoever is debugging. */
  debug(...args: unknown[]): void;
  /** Logs an ordinary event. */
  info(...args: unknown[]): void;
  /** Logs something odd that the program got past. */
  warn(...args: unknown[]): void;
  /** Logs a failure. */
  error(...args: unknown[]): void;
}
