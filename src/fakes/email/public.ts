export { emailErrors } from "./errors.js";
export type { FakeEmail, SentEmail } from "./index.js";
