export type { FakeLogger } from "./index.js";
