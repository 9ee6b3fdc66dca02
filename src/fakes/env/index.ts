import type { Engine } from "../../engine/engine.js";
import type { Env } from "../../ports/env.js";

export interface FakeEnv extends Env {}

export function createFakeEnv(
  engine: Engine,
  _variables: Readonly<Record<string, string | undefined>>,
): { env: FakeEnv; cwd: () => string } {
  return { env: engine.fake("env", {}, () => "prompt", {}, {}), cwd: () => "/" };
}
