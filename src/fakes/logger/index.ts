import type { Engine } from "../../engine/engine.js";
import type { Logger } from "../../ports/logger.js";

export interface FakeLogger extends Logger {}

export function createFakeLogger(engine: Engine): FakeLogger {
  return engine.fake("logger", {}, () => "deferred", {}, {});
}
