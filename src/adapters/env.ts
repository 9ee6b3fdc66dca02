import type { Env } from "../ports/env.js";

export function createNodeEnv(): Env {
  return {};
}
