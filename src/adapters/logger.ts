import type { Logger } from "../ports/logger.js";

export function createConsoleLogger(): Logger {
  return {};
}
