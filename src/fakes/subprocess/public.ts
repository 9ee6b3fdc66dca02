export type { SpawnError } from "../../port-logic/subprocess.js";
export { subprocessErrors } from "./failures.js";
export type { FakeSubprocess } from "./index.js";
export type { Command, CommandHandler, CommandReply, CommandResult, Program } from "./reply.js";
export { anyArgs, type ArgPattern, type Argv } from "./argv.js";
