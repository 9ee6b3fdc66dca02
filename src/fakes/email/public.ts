export { type EmailError, emailErrors } from "./errors.js";
export type { FakeEmail, SentEmail } from "./index.js";
