export type { FakeClock, Moment, PendingTimer } from "./index.js";
