import type { Engine } from "../../engine/engine.js";
import type { Subprocess } from "../../ports/subprocess.js";

export interface FakeSubprocess extends Subprocess {}

export function createFakeSubprocess(engine: Engine, _cwd: () => string): FakeSubprocess {
  return engine.fake("subprocess", {}, () => "deferred", {}, {});
}
