import type { FileSystem } from "../ports/fs.js";

export function createNodeFs(): FileSystem {
  return {};
}
