export { httpErrors } from "./errors.js";
export type {
  FakeHttp,
  HttpAnswer,
  HttpApp,
  HttpHandler,
  HttpParams,
  HttpPattern,
  HttpReply,
  RecordedRequest,
  ServerSentEvent,
} from "./types.js";
