export { aiErrors } from "./errors.js";
export type { FakeAi } from "./index.js";
export type { AiProviderError, AiReply, AiScript } from "./reply.js";
export type { AiEmbeddings } from "./vectors.js";
export type { AiMessage, AiMessagePart, AiRequest, AiSettings, AiTool } from "./request.js";
