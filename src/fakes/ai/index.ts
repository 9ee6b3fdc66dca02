import type { Engine } from "../../engine/engine.js";
import type { Ai } from "../../ports/ai.js";

export interface FakeAi extends Ai {}

export function createFakeAi(engine: Engine): FakeAi {
  return engine.fake("ai", {}, () => "deferred", {}, {});
}
