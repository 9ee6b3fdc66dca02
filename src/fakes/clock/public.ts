export type { FakeClock } from "./index.js";
