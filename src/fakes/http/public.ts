export { httpErrors } from "./errors.js";
export type { FakeHttp, HttpHandler, HttpReply, RecordedRequest, ServerSentEvent } from "./types.js";
