import type { Engine } from "../../engine/engine.js";
import type { Http } from "../../ports/http.js";

export interface FakeHttp extends Http {}

export function createFakeHttp(engine: Engine): FakeHttp {
  return engine.fake("http", {}, () => "deferred", {}, {});
}
