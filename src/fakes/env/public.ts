export type { EnvChanges, FakeEnv } from "./index.js";
