import { type Engine, isFailedAssertion, Problem } from "../../engine/index.js";
import { type Flow, flowOf, isWhole, type Whole } from "./body.js";
import { httpErrors } from "./errors.js";
import { onAbort } from "./feed.js";
import type { Params, Pattern } from "./pattern.js";
import { toHeaders } from "./plain-headers.js";
import { repeatable, type ReplyContext, replyOf, toWire, type Wire } from "./reply.js";
import { type Hop, recordOf, RequestLog, wireHeaders } from "./request.js";
import { isResponse } from "./response.js";
import { Router } from "./router.js";
import type { HttpAnswer, HttpHandler, HttpReply, HttpRouteOptions, RecordedRequest } from "./types.js";

/** Stands for an origin where nothing listens. */
export const REFUSED = Symbol("refused");

type Answer = Wire | HttpHandler | typeof REFUSED;

/** A reply that has started. */
export interface Started extends Omit<Wire, "body"> {
  readonly body: Whole | Flow;
}

/** Names a request in a problem. */
export const showHop = ({ method, url }: Hop): string => `${method} ${url.href}`;

/**
 * Tells a failed assertion or a bug in a stream from an error that it throws in order to break the body.
 * The language's own TypeErrors have no `cause` or `code`, where those of a broken connection do.
 */
function isMistake(error: unknown): boolean {
  const isBare = error instanceof TypeError && !("cause" in error || "code" in error);
  return isBare || error instanceof ReferenceError || isFailedAssertion(error);
}

/** Every server that the test has set up. */
export class Server {
  readonly log: RequestLog;
  readonly #engine: Engine;
  readonly #router: Router<Answer>;
  readonly #context: ReplyContext;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#router = new Router(engine);
    this.log = new RequestLog(engine);
    this.#context = { time: engine.time, misuse: (error) => this.#misuse("A reply", error) };
  }

  /** Throws a TypeError, and adds nothing, if a reply is not valid. */
  add(method: string, pattern: Pattern, script: unknown, options: HttpRouteOptions): void {
    const isList = Array.isArray(script);
    if (isList && options.times !== undefined)
      throw new TypeError("A list is used once, in order. Give `times` with a single reply.");
    const answers = ((isList ? script : [script]) as HttpAnswer[]).map((answer) => this.#prepare(answer));
    this.#router.add(method, pattern, answers, isList ? { ...options, times: 1 } : options);
  }

  /** Whether the test has a route for this method and URL. */
  covers(method: string, url: URL): boolean {
    return this.#router.covers(method, url);
  }

  /** Delivers a request, and gives the reply once its headers are ready. */
  exchange(hop: Hop, signal: AbortSignal | undefined): Started | Promise<Started> {
    let whole: RecordedRequest | undefined;
    const asked = {
      method: hop.method,
      url: hop.url,
      whole: () => (whole ??= recordOf(hop, this.#engine.time.now)),
    };
    const found = this.#router.take(asked);
    if (found?.answer === REFUSED) throw httpErrors.refused(hop.url);
    this.log.add(hop);
    if (!found) throw this.#router.reportMiss(asked);
    // Fetch puts only six methods into capitals, and "patch" is not one. Node's server refuses the rest.
    if (/[a-z]/.test(hop.method)) return this.#start(hop, toWire({ status: 400 }, this.#context));
    const { answer, match: params } = found;
    return typeof answer === "function"
      ? this.#handle(hop, answer, params, signal)
      : this.#start(hop, answer as Wire);
  }

  #prepare(answer: HttpAnswer | typeof REFUSED): Answer {
    if (answer === REFUSED || typeof answer === "function") return answer;
    if (!isResponse(answer)) return toWire(answer, this.#context);
    return answer.type === "error" ? () => answer : toWire(repeatable(answer), this.#context);
  }

  async #handle(
    hop: Hop,
    handler: HttpHandler,
    params: Params,
    signal: AbortSignal | undefined,
  ): Promise<Started> {
    const gone = new AbortController();
    const { method, url } = hop;
    // `node:http` can send a body with these, and a Request cannot hold one.
    const body = method === "GET" || method === "HEAD" ? null : hop.body;
    const request = new Request(url, { method, headers: wireHeaders(hop), body, signal: gone.signal });
    // A request's signal follows another only while the request is alive, so this holds it.
    const leave = (): void => void (request.signal.aborted || gone.abort());
    const stopListening = onAbort(signal, leave);
    let reply: HttpReply | Response;
    try {
      reply = await handler(request, { params });
    } catch (error) {
      const { aborted, reason } = request.signal;
      const isAbort = aborted && (error === reason || (error as Error | undefined)?.cause === reason);
      if (isAbort || error instanceof Problem) throw error;
      throw this.#engine.problems.reportThrown(`The handler for ${showHop(hop)}`, error);
    } finally {
      stopListening?.();
    }
    if (isResponse(reply) && reply.type === "error") throw httpErrors.dropped(url);
    const wire = this.#checked(hop, () => toWire(isResponse(reply) ? replyOf(reply) : reply, this.#context));
    return this.#start(hop, wire, leave);
  }

  /** Starts a reply's body. `leave` tells the server that the client does not want the rest. */
  #start(hop: Hop, wire: Wire, leave?: () => void): Started {
    const { body } = wire;
    if (wire.isLengthAssumed && hop.method === "HEAD") {
      const headers = toHeaders(wire.headers);
      headers.delete("content-length");
      return { ...wire, headers, body: "" };
    }
    if (isWhole(body)) return wire as Started;
    const what = `The reply to ${showHop(hop)}`;
    const gone = new AbortController();
    const flow = this.#checked(hop, () => flowOf(this.#engine, what, body(gone.signal)));
    const read: Flow["read"] = () =>
      flow.read().catch((error: unknown) => {
        if (isMistake(error)) this.#engine.problems.reportThrown(what, error);
        throw error;
      });
    const cancel = (reason: unknown): void => {
      gone.abort();
      leave?.();
      flow.cancel(reason);
    };
    return { ...wire, body: { read, cancel } };
  }

  #checked<T>(hop: Hop, make: () => T): T {
    try {
      return make();
    } catch (error) {
      throw this.#misuse(`The reply to ${showHop(hop)}`, error);
    }
  }

  #misuse(what: string, error: unknown): Problem {
    const reason = error instanceof Error ? error.message : String(error);
    return this.#engine.problems.report("threw", `${what} cannot be sent. ${reason}`, { cause: error });
  }
}
