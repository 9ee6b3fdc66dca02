export type { FakeSubprocess } from "./index.js";
