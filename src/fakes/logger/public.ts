export type { FakeLogger, LogEntry } from "./index.js";
