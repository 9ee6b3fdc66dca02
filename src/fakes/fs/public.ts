export { type FsError, fsErrors } from "./errors.js";
export type { FakeFileSystem, FileEntry, Files } from "./index.js";
