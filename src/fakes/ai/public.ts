export { aiErrors } from "./errors.js";
export type { FakeAi } from "./index.js";
export type { AiReply, AiScript } from "./reply.js";
export type { AiMessage, AiRequest, AiTool } from "./request.js";
