import type { Engine } from "../../engine/engine.js";
import type { FileSystem } from "../../ports/fs.js";

export type Files = Readonly<Record<string, string>>;

export interface FakeFileSystem extends FileSystem {}

export function createFakeFs(engine: Engine, _cwd: () => string, _files: Files): FakeFileSystem {
  return engine.fake("fs", {}, () => "deferred", {}, {});
}
