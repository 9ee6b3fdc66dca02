import type { Subprocess } from "../ports/subprocess.js";

export function createNodeSubprocess(): Subprocess {
  return {};
}
