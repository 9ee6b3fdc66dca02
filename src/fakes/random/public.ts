export type { FakeRandom } from "./index.js";
