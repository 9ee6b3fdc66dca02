import type { Expected } from "../../engine/index.js";
import type { Http } from "../../ports/http.js";

/** A piece of a streamed body. Text is sent as UTF-8. */
export type HttpChunk = string | Uint8Array;

/** One server-sent event. */
export interface ServerSentEvent {
  /** Text is sent as it is, and anything else as JSON. */
  readonly data?: unknown;
  readonly event?: string;
  readonly id?: string;
  /** The reconnection time to tell the client, in milliseconds. */
  readonly retry?: number;
  /** A line that clients skip, as used for keep-alives. */
  readonly comment?: string;
  /** Virtual milliseconds to wait before this event, counted from the one before. */
  readonly after?: number;
}

/** Items to stream, or a function, such as an async generator, that gives them anew for each request. */
export type Streamed<T> = Iterable<T> | AsyncIterable<T> | (() => Iterable<T> | AsyncIterable<T>);

/** What a server answers. Give at most one of `json`, `text`, `body` and `events`. */
export interface HttpReply {
  /** Default 200. */
  readonly status?: number;
  /** By default, the usual words for the status. */
  readonly statusText?: string;
  /** A list of values sends the header once for each, as `set-cookie` needs. */
  readonly headers?:
    | Headers
    | Readonly<Record<string, string | readonly string[] | undefined>>
    | readonly (readonly [name: string, value: string])[];
  /** Sent as `application/json`. */
  readonly json?: unknown;
  /** Sent as `text/plain`. */
  readonly text?: string;
  /** What `new Response` takes, or chunks to stream. A stream that fails drops the connection mid-body. */
  readonly body?: ConstructorParameters<typeof Response>[0] | Streamed<HttpChunk>;
  /** Sent as `text/event-stream`. A string is an event with that data. */
  readonly events?: Streamed<ServerSentEvent | string>;
  /** The headers and the body above are sent, and then nothing more: the body never ends, and the connection stays open. */
  readonly stalls?: boolean;
}

type NameIn<Text extends string> =
  Text extends `${infer Name}${"/" | "." | "-" | ":" | "?" | "&" | "*"}${string}` ? NameIn<Name> : Text;
type ParamNames<Pattern> = Pattern extends `${string}:${infer Rest}`
  ? NameIn<Rest> | ParamNames<Rest>
  : never;

/** The decoded values of a pattern's `:name`s, and of its `*`s by number from 0. */
export type HttpParams<Pattern = string> = Readonly<
  Record<Exclude<ParamNames<Pattern>, "" | `${number}`>, string> & Record<string, string>
>;

/** Computes a reply. `request.signal` aborts when the client goes away, and `Response.error()` drops the connection. */
export type HttpHandler<Pattern = string> = (
  request: Request,
  context: { readonly params: HttpParams<Pattern> },
) => HttpReply | Response | PromiseLike<HttpReply | Response>;

/** One answer to a request: fixed or computed. */
export type HttpAnswer<Pattern = string> = HttpReply | Response | HttpHandler<Pattern>;

/** A whole URL, or a path on any origin, with `:name`, `*` and required query parameters; or a RegExp for the whole URL. */
export type HttpPattern = string | URL | RegExp;

/** What a request must have for a route to answer it. Any part may be a pattern. */
export type RequestCondition = {
  readonly [Field in keyof RequestFields]?: Expected<RequestFields[Field]>;
};

interface RequestFields {
  method: string;
  url: string | URL;
  headers: Readonly<Record<string, string | undefined>>;
  json: unknown;
  form: Readonly<Record<string, unknown>>;
  text: string;
  body: string | Uint8Array;
  time: number;
}

export interface HttpRouteOptions {
  /** Answer only so many requests, before any standing reply. By default, every request. */
  readonly times?: number;
  /**
   * Answer only requests that have these fields, in the words of `toHaveRequested`. Fields and headers that
   * are not named may be anything. Such a route goes before one with no `when`.
   */
  readonly when?: RequestCondition;
}

/** Adds a route, which overrides earlier ones. A single reply answers every time; a list is used up in order. */
export type AddHttpRoute = <const Pattern extends HttpPattern>(
  pattern: Pattern,
  reply: HttpAnswer<Pattern> | readonly HttpAnswer<Pattern>[],
  options?: HttpRouteOptions,
) => void;

/** A web-standard app: its `fetch` function, or an object that has one. */
export type HttpApp =
  | ((request: Request) => HttpReply | Response | PromiseLike<HttpReply | Response>)
  | { fetch(request: Request): Response | PromiseLike<Response> };

/** A request as the server received it. `bytes` and `callerHeaders` are not enumerable, so equality checks skip them. */
export interface RecordedRequest {
  readonly method: string;
  /** The whole URL, less its fragment. */
  readonly url: string;
  /** Every header, those that fetch adds included. Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** The body as UTF-8. Empty if there was none. */
  readonly text: string;
  /** The body parsed, or undefined if it is not JSON. */
  readonly json: unknown;
  /** The virtual wall clock when it arrived, in epoch milliseconds. */
  readonly time: number;
  /** The body, exactly. */
  readonly bytes: Uint8Array;
  /** Only the headers that the caller set, and the `content-type` that its body implies. */
  readonly callerHeaders: Readonly<Record<string, string>>;
}

/** A `fetch` whose servers are the test's routes. It has no path to the network. */
export interface FakeHttp extends Http {
  /** Answers GET requests that match the pattern. */
  readonly get: AddHttpRoute;
  /** Answers POST requests that match the pattern. */
  readonly post: AddHttpRoute;
  /** Answers PUT requests that match the pattern. */
  readonly put: AddHttpRoute;
  /** Answers PATCH requests that match the pattern. */
  readonly patch: AddHttpRoute;
  /** Answers DELETE requests that match the pattern. */
  readonly delete: AddHttpRoute;
  /** Answers HEAD requests that match the pattern. */
  readonly head: AddHttpRoute;
  /** Answers requests of any method that match the pattern. */
  readonly all: AddHttpRoute;
  /** Hands every request for an origin to an app, such as Hono's. Later routes override it. */
  serve(this: void, origin: string | URL, app: HttpApp): void;
  /** Refuses connections to an origin, as when nothing listens there. Later routes override it. */
  refuse(this: void, origin: string | URL, options?: HttpRouteOptions): void;
  /** The requests that have reached a server, in order. Each hop of a redirect is one. */
  readonly requests: readonly RecordedRequest[];
}
