export type { FakeEmail } from "./index.js";
