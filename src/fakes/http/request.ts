import type { Engine, Seeded } from "../../engine/index.js";
import { bytesOf, type Whole } from "./body.js";
import { isPlain, plainHeaders } from "./plain-headers.js";
import { referrerFor } from "./rules.js";
import type { RecordedRequest } from "./types.js";

const EXPECTS_BODY = ["POST", "PUT", "PATCH", "QUERY", "PROPFIND", "PROPPATCH"];
const ADDED_BY_NODE_HTTP = ["host", "connection", "content-length", "transfer-encoding"];
const SHAPES_KEPT = 1000;
const CONDITIONS = ["if-modified-since", "if-none-match", "if-unmodified-since", "if-match", "if-range"];

/** One request on the wire. A redirect makes another. */
export interface Hop {
  readonly method: string;
  /** It has no fragment. */
  readonly url: URL;
  /** The caller's, by lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Whole | null;
  /** The body came from a stream, so its length was not known and it cannot be sent again. */
  readonly isStreamed: boolean;
  readonly mode: Request["mode"];
  readonly cache: Request["cache"];
  /** Empty for none. */
  readonly referrer: string;
  readonly referrerPolicy: string;
  /** It came from `node:http`, so its headers are all that the server sees. */
  readonly isVerbatim?: true;
}

/** The options with which the bridge passes on a request of `node:http`. None of fetch's own rules apply to it. */
export interface VerbatimInit {
  readonly client: "node:http";
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Whole | null;
  readonly signal: AbortSignal;
}

export const isVerbatim = (init: unknown): init is VerbatimInit =>
  (init as Partial<VerbatimInit> | undefined)?.client === "node:http";

export function verbatimHop(url: URL, { method, headers, body }: VerbatimInit): Hop {
  const unused = {
    isStreamed: false,
    mode: "cors",
    cache: "default",
    referrer: "",
    referrerPolicy: "",
  } as const;
  return { method, url, headers, body, isVerbatim: true, ...unused };
}

type Settings = Omit<Hop, "url" | "body" | "isStreamed"> & Pick<Request, "redirect" | "integrity">;

/** A call's arguments, as the platform's Request understands them. */
export interface Outgoing {
  /** The first request. Its body is still to be read, unless it is text. */
  readonly hop: Hop;
  readonly settings: Settings;
  /** Undefined if the call needed none. */
  readonly request: Request | undefined;
  /** The body in the call's options. */
  readonly given: unknown;
}

function settingsOf(request: Request): Settings {
  const { method, mode, cache, referrer, referrerPolicy, redirect, integrity } = request;
  const headers: Record<string, string> = {};
  for (const name of request.headers.keys()) headers[name] = request.headers.get(name)!;
  return { method, headers, mode, cache, referrer, referrerPolicy, redirect, integrity };
}

const DEFAULTS = {
  mode: "cors",
  cache: "default",
  referrer: "about:client",
  referrerPolicy: "",
  redirect: "follow",
  integrity: "",
} as const;

/** The settings of options that leave Request nothing to refuse, change or add. They hold only text and a signal. */
function plainSettings({ method = "GET", headers: given, body, signal, ...others }: RequestInit = {}):
  | Settings
  | undefined {
  const headers = plainHeaders(given);
  const isBodyPlain = body === undefined || (method !== "GET" && headers?.has("content-type"));
  if (!headers || !isBodyPlain || typeof signal === "string" || Object.keys(others).length > 0)
    return undefined;
  if (!/^(?:GET|POST|PUT|PATCH|DELETE)$/.test(method)) return undefined;
  return {
    ...DEFAULTS,
    method,
    headers: Object.fromEntries([...headers].sort(([a], [b]) => (a < b ? -1 : 1))),
  };
}

/** The same text for options that are bound to give the same settings. Undefined unless they are only text and a signal. */
function shapeOf(init: unknown = {}): string | undefined {
  if (!isPlain(init)) return undefined;
  const texts: unknown[] = [];
  for (const key in init) {
    const value = init[key];
    if (key === "headers" && isPlain(value)) for (const name in value) texts.push(key, name, value[name]);
    else if (value !== undefined && !(key === "signal" && value instanceof AbortSignal))
      texts.push(key, key === "body" && typeof value === "string" ? "" : value);
  }
  return texts.every((text) => typeof text === "string") ? JSON.stringify(texts) : undefined;
}

/** Leaves every rule about arguments to Request, and remembers what it made of plain options, because it is slow. */
export class ArgumentReader {
  readonly #known = new Map<string | undefined, Settings>();

  read(input: Parameters<typeof fetch>[0], init: RequestInit | undefined): Outgoing {
    const shape = typeof input === "string" || input instanceof URL ? shapeOf(init) : undefined;
    let settings = this.#known.get(shape);
    if (!settings && shape !== undefined) settings = this.#remember(shape, plainSettings(init));
    let url = settings && URL.parse(String(input));
    let request: Request | undefined;
    if (!settings || !url || url.username || url.password) {
      request = new Request(input, init);
      settings = this.#remember(shape, settingsOf(request));
      url = new URL(request.url);
    }
    if (url.href.includes("#")) url.hash = "";
    const { method, headers, mode, cache, referrerPolicy } = settings;
    const given = init?.body ?? null;
    const body = typeof given === "string" ? given : null;
    const referrer = referrerFor(settings.referrer, referrerPolicy, url);
    const hop = { method, url, headers, body, isStreamed: false, mode, cache, referrer, referrerPolicy };
    return { hop, settings, request, given };
  }

  #remember<S extends Settings | undefined>(shape: string | undefined, settings: S): S {
    if (settings && shape !== undefined && this.#known.size < SHAPES_KEPT) this.#known.set(shape, settings);
    return settings;
  }
}

/** Moves a Request's body to a new Request, unless the body came from a stream. */
export function withKnownLength(request: Request): Request | undefined {
  try {
    // Nothing public tells, but this mode refuses a streamed body, and before touching it.
    return new Request(request, {
      method: "POST",
      mode: "no-cors",
      cache: "default",
      signal: null,
    } as RequestInit);
  } catch {
    return undefined;
  }
}

/** Swaps the random boundary of a form for one from the seed, so that every run sends the same bytes. */
export function withSeededBoundary(hop: Hop, seeded: Seeded): Hop {
  const type = hop.headers["content-type"] ?? "";
  const random = /boundary=(----formdata-undici-\d+)$/.exec(type)?.[1];
  if (!random || !(hop.body instanceof Buffer)) return hop;
  const boundary = random.replace(/\d+/, ({ length }) => seeded.text(length, "0123456789"));
  const { body } = hop;
  for (let at = body.indexOf(random); at >= 0; at = body.indexOf(random, at + 1)) body.write(boundary, at);
  return { ...hop, headers: { ...hop.headers, "content-type": type.replace(random, boundary) } };
}

/** The headers that the server sees: the caller's, and those that Node's fetch adds or overrules. */
export function wireHeaders({
  method,
  url,
  headers: own,
  body,
  isStreamed,
  mode,
  cache,
  referrer,
  isVerbatim: isComplete,
}: Hop): Record<string, string> {
  if (isComplete) return { ...own };
  const headers: Record<string, string> = {
    accept: "*/*",
    "accept-language": "*",
    "user-agent": "node",
    ...own,
  };
  const append = (name: string, value: string): void => {
    headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  };
  headers["host"] = url.host;
  headers["connection"] =
    method === "HEAD" || /\bclose\b/i.test(own["connection"] ?? "") ? "close" : "keep-alive";
  headers["sec-fetch-mode"] = mode;
  if (referrer) append("referer", referrer);
  if ("range" in own) append("accept-encoding", "identity");
  headers["accept-encoding"] ??= url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate";
  if (cache === "no-cache") headers["cache-control"] ??= "max-age=0";
  if (
    cache === "no-store" ||
    cache === "reload" ||
    (cache === "default" && CONDITIONS.some((name) => name in own))
  ) {
    headers["pragma"] ??= "no-cache";
    headers["cache-control"] ??= "no-cache";
  }
  const length = Buffer.byteLength(body ?? "");
  if (length > 0 && isStreamed && !("content-length" in own)) headers["transfer-encoding"] = "chunked";
  else if (length > 0 || EXPECTS_BODY.includes(method)) headers["content-length"] = String(length);
  else delete headers["content-length"];
  return headers;
}

function parsed(text: string): unknown {
  try {
    return text === "" ? undefined : JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

/** A request as plain data. `time` is when it arrived. */
export function recordOf(hop: Hop, time: number): RecordedRequest {
  const bytes = bytesOf(hop.body ?? "");
  const text = Buffer.from(bytes.buffer).toString();
  const record = {
    method: hop.method,
    url: hop.url.href,
    headers: wireHeaders(hop),
    text,
    json: parsed(text),
    time,
  };
  const callerHeaders = { ...hop.headers };
  if (hop.isVerbatim) for (const name of ADDED_BY_NODE_HTTP) delete callerHeaders[name];
  const hidden = { bytes: { value: bytes }, callerHeaders: { value: callerHeaders } };
  return Object.defineProperties(record, hidden) as RecordedRequest;
}

/** The requests that reached a server. Each is turned into plain data when it is first asked for. */
export class RequestLog {
  readonly #engine: Engine;
  readonly #records: RecordedRequest[] = [];
  readonly #unread: { readonly hop: Hop; readonly time: number }[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(hop: Hop): void {
    this.#unread.push({ hop, time: this.#engine.time.now });
  }

  list(): RecordedRequest[] {
    for (const { hop, time } of this.#unread.splice(0)) this.#records.push(recordOf(hop, time));
    return [...this.#records];
  }
}
