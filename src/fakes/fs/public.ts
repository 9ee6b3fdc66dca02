export type { FakeFileSystem, Files } from "./index.js";
