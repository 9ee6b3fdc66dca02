export type { FakeAi } from "./index.js";
