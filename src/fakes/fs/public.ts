export type { FakeFileSystem, FileEntry, Files } from "./index.js";
