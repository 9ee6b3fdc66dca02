export type { FakeHttp } from "./index.js";
