import type { Logger } from "../ports/logger.js";

/** Logs to `target`, by default the console: debug and info to stdout, warn and error to stderr. */
export function createConsoleLogger(target: Logger = console): Logger {
  return {
    debug: (...args) => target.debug(...args),
    info: (...args) => target.info(...args),
    warn: (...args) => target.warn(...args),
    error: (...args) => target.error(...args),
  };
}
