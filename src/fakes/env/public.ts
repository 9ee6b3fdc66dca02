export type { FakeEnv } from "./index.js";
