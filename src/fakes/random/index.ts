import type { Engine } from "../../engine/engine.js";
import type { Random } from "../../ports/random.js";

export interface FakeRandom extends Random {}

export function createFakeRandom(engine: Engine): FakeRandom {
  return engine.fake("random", {}, () => "deferred", {}, {});
}
