export { subprocessErrors } from "./failures.js";
export type { FakeSubprocess } from "./index.js";
export type { Command, CommandReply, Program } from "./reply.js";
export { anyArgs, type Argv } from "./argv.js";
