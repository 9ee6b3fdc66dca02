import { type Engine, Problem, type Seeded } from "../../engine/index.js";
import { decoded, type Flow, flowOf, isWhole, overConnection, readAll, type Whole } from "./body.js";
import { brokenBody, fetchFailed } from "./errors.js";
import { onAbort } from "./feed.js";
import { BODILESS } from "./reply.js";
import {
  ArgumentReader,
  type Hop,
  isVerbatim,
  type Outgoing,
  verbatimHop,
  withKnownLength,
  withSeededBoundary,
} from "./request.js";
import { createResponse, type Head, isRequest } from "./response.js";
import {
  checkHeaders,
  checkIntegrity,
  checkPort,
  dataReply,
  failure,
  isHttp,
  REDIRECTS,
  redirected,
} from "./rules.js";
import { type Server, showHop, type Started } from "./server.js";

type Input = Parameters<typeof fetch>[0];

/** The signal that aborts a call: the one in its options, or else its Request's own. */
export function signalOf(input: unknown, init: RequestInit | undefined): AbortSignal | undefined {
  if (init?.signal !== undefined) return init.signal ?? undefined;
  return isRequest(input) ? input.signal : undefined;
}

function discard({ body }: Started): void {
  if (!isWhole(body)) body.cancel();
}

/** Reads a body while the call is open, so that a failure is the call's. */
async function readBeforeAnswer(flow: Flow, signal: AbortSignal | undefined): Promise<Uint8Array> {
  const stopListening = onAbort(signal, flow.cancel);
  try {
    return await readAll(flow);
  } catch (error) {
    throw error instanceof Problem ? error : fetchFailed(error);
  } finally {
    stopListening?.();
  }
}

/** With `integrity`, fetch reads the whole body before it answers. */
async function verified(
  body: Whole | Flow | null,
  integrity: string,
  signal: AbortSignal | undefined,
): Promise<Whole> {
  if (body === null) throw failure("");
  const whole = isWhole(body) ? body : await readBeforeAnswer(body, signal);
  checkIntegrity(whole, integrity);
  return whole;
}

/** The client's side of a call, by the rules of Node's fetch. */
export class Client {
  readonly #engine: Engine;
  readonly #server: Server;
  readonly #reader = new ArgumentReader();
  #boundaries: Seeded | undefined;

  constructor(engine: Engine, server: Server) {
    this.#engine = engine;
    this.#server = server;
  }

  /** Reads its arguments at once, and reaches the server on a later turn. */
  fetch(input: Input, init: RequestInit | undefined): Promise<Response> {
    try {
      if (isVerbatim(init)) return this.#sendVerbatim(verbatimHop(new URL(String(input)), init), init.signal);
      const call = this.#reader.read(input, init);
      if (init?.dispatcher)
        this.#refuse("the `dispatcher` option, which opens real connections. Leave it out in tests");
      const signal = signalOf(input, init);
      return signal ? this.#sendUnlessAborted(call, signal) : this.#send(call, undefined);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** For a call that a script answers: reads it now, and gives the means to log it as a request. */
  recorderOf(input: Input, init?: RequestInit): () => void | Promise<void> {
    const log = (hop: Hop): void => this.#server.log.add(hop);
    if (isVerbatim(init)) return () => log(verbatimHop(new URL(String(input)), init));
    // The script may want the body too, so a Request is copied and a stream is left unread.
    const target = isRequest(input) ? input.clone() : new URL(String(input), "http://localhost");
    const isStream = Symbol.asyncIterator in Object(init?.body);
    const call = this.#reader.read(target, isStream ? { ...init, body: null } : init);
    return () =>
      call.hop.body === null && call.request?.body ? this.#upload(call, undefined).then(log) : log(call.hop);
  }

  /** One exchange, with no redirect followed and no coding undone. */
  #sendVerbatim(hop: Hop, signal: AbortSignal): Promise<Response> {
    const exchange = async (): Promise<Response> => {
      await this.#engine.time.turns.next();
      signal.throwIfAborted();
      const reply = await this.#server.exchange(hop, signal);
      const head = { ...reply, url: hop.url.href, redirected: false, type: "basic" } as const;
      return createResponse(head, this.#receive(hop, reply), signal);
    };
    return new Promise((resolve, reject) => {
      onAbort(signal, reject);
      exchange().then(resolve, reject);
    });
  }

  #sendUnlessAborted(call: Outgoing, signal: AbortSignal): Promise<Response> {
    return new Promise((resolve, reject) => {
      const stopListening = onAbort(signal, (reason) => {
        // This fails, harmlessly, once the upload has begun.
        call.request?.body?.cancel(reason).catch(() => {});
        reject(reason);
      });
      this.#send(call, signal).then(resolve, reject).finally(stopListening);
    });
  }

  async #send(call: Outgoing, signal: AbortSignal | undefined): Promise<Response> {
    const { redirect, integrity } = call.settings;
    let { hop } = call;
    let type: Head["type"] = "basic";
    await this.#engine.time.turns.next();
    if (hop.body === null && call.request?.body && !signal?.aborted) hop = await this.#upload(call, signal);

    for (let redirects = 0, isRetry = false; ;) {
      signal?.throwIfAborted();
      const exchange = this.#exchange(hop, signal);
      const reply = exchange instanceof Promise ? await exchange : exchange;
      const { status, statusText, headers } = reply;
      const isRedirect = REDIRECTS.includes(status) && redirect !== "manual";
      const isFinal = !isRedirect || (redirect === "follow" && !headers.has("location"));
      // Fetch tries a misdirected request once more, on a new connection.
      isRetry = status === 421 && !isRetry && !hop.isStreamed;
      if (isFinal && !isRetry && status !== 407 && !signal?.aborted) {
        const head = { status, statusText, headers, url: hop.url.href, redirected: redirects > 0, type };
        const body = this.#receive(hop, reply);
        return createResponse(head, integrity ? await verified(body, integrity, signal) : body, signal);
      }
      discard(reply);
      signal?.throwIfAborted();
      if (status === 407) throw failure("");
      if (isRetry) continue;
      if (redirect === "error") throw failure("unexpected redirect");
      hop = redirected(hop, reply, ++redirects);
      if (hop.url.origin === call.hop.url.origin) continue;
      if (hop.mode === "same-origin") throw failure('request mode cannot be "same-origin"');
      if (hop.mode === "no-cors")
        this.#refuse(
          'the opaque response of a redirect to another origin in "no-cors" mode. Leave `mode` out',
        );
      type = "cors";
    }
  }

  async #upload({ hop, request, given }: Outgoing, signal: AbortSignal | undefined): Promise<Hop> {
    const isStream = Symbol.asyncIterator in Object(given);
    const sized = given === null ? withKnownLength(request!) : isStream ? undefined : request;
    const flow = flowOf(this.#engine, `The body of ${showHop(hop)}`, (sized ?? request)!.body!);
    const reading = readBeforeAnswer(flow, signal);
    // A stream may be waiting for the clock. Any other body is real work, which time waits for.
    if (!sized) return { ...hop, body: await reading, isStreamed: true };
    const body = await this.#engine.time.holdFor("a request's body", reading);
    return withSeededBoundary({ ...hop, body }, (this.#boundaries ??= this.#engine.seeded("http")));
  }

  #exchange(hop: Hop, signal: AbortSignal | undefined): Started | Promise<Started> {
    const { protocol, href } = hop.url;
    if (isHttp(hop.url)) {
      checkPort(hop.url);
      checkHeaders(hop);
      return this.#server.exchange(hop, signal);
    }
    if (protocol === "data:") return dataReply(href);
    if (protocol === "blob:")
      this.#refuse("blob: URLs, which can lead to a real file. Read the Blob itself, or use a data: URL");
    if (protocol === "about:") throw failure("about scheme is not supported");
    throw failure(protocol === "file:" ? "not implemented... yet..." : "unknown scheme");
  }

  /** The body that the caller gets. */
  #receive(hop: Hop, reply: Started): Whole | Flow | null {
    const { status, headers, body } = reply;
    if (hop.method === "HEAD" || BODILESS.includes(status)) {
      discard(reply);
      return null;
    }
    const declared = headers.get("content-length");
    const length = declared === null ? undefined : Number(declared);
    const encoding = hop.isVerbatim ? null : headers.get("content-encoding");
    if (isWhole(body) && !encoding && (length === undefined || length === Buffer.byteLength(body)))
      return body;
    const what = `The reply to ${showHop(hop)}`;
    const flow = overConnection(
      isWhole(body) ? flowOf(this.#engine, what, [body]) : body,
      () => brokenBody(hop.url.href, headers, hop.headers["connection"]),
      length,
    );
    return encoding ? decoded(this.#engine, what, flow, encoding) : flow;
  }

  #refuse(what: string): never {
    throw this.#engine.problems.report("unsupported", `The http fake does not model ${what}.`);
  }
}
