import type { Engine } from "../../engine/engine.js";
import type { Email } from "../../ports/email.js";

export interface FakeEmail extends Email {}

export function createFakeEmail(engine: Engine): FakeEmail {
  return engine.fake("email", {}, () => "deferred", {}, {});
}
