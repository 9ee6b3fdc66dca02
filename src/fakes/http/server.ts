import type { Engine } from "../../engine/engine.js";
import { Problem } from "../../engine/problems.js";
import { bytesOf, type Flow, flowOf, isWhole, type Whole } from "./body.js";
import { httpErrors } from "./errors.js";
import type { Params, Pattern } from "./pattern.js";
import { type ReplyContext, replyOf, toWire, type Wire } from "./reply.js";
import { type Hop, RequestLog, wireHeaders } from "./request.js";
import type { OnAbort } from "./response.js";
import { Router, showUrl } from "./router.js";
import type { HttpAnswer, HttpHandler, HttpReply } from "./types.js";

/** Stands for an origin where nothing listens. */
export const REFUSED = Symbol("refused");

type Answer = Wire | HttpHandler | typeof REFUSED;

/** A reply that has started. */
export interface Started extends Omit<Wire, "body"> {
  readonly body: Whole | Flow;
}

/** Names a request in a problem. */
export const showHop = ({ method, url }: Hop): string => `${method} ${showUrl(url.href)}`;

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
  add(method: string, pattern: Pattern, script: unknown, times: number | undefined): void {
    const isList = Array.isArray(script);
    if (isList && times !== undefined)
      throw new TypeError("A list is used once, in order. Give `times` with a single reply.");
    const answers = ((isList ? script : [script]) as HttpAnswer[]).map((answer) => this.#prepare(answer));
    this.#router.add(method, pattern, answers, isList ? 1 : times);
  }

  /** Delivers a request, and gives the reply once its headers are ready. */
  exchange(hop: Hop, onAbort: OnAbort | undefined): Started | Promise<Started> {
    const found = this.#router.take(hop.method, hop.url);
    if (found?.answer === REFUSED) throw httpErrors.refused(hop.url);
    this.log.add(hop);
    if (!found) throw this.#router.reportMiss(hop.method, hop.url);
    const { answer, params } = found;
    return typeof answer === "function"
      ? this.#handle(hop, answer, params, onAbort)
      : this.#start(hop, answer as Wire);
  }

  #prepare(answer: HttpAnswer | typeof REFUSED): Answer {
    if (answer === REFUSED || typeof answer === "function") return answer;
    if (!(answer instanceof Response)) return toWire(answer, this.#context);
    const kept = answer.clone();
    // A Response can be read once, and this one may have to answer many times.
    return () => (kept.type === "error" ? kept : kept.clone());
  }

  async #handle(
    hop: Hop,
    handler: HttpHandler,
    params: Params,
    onAbort: OnAbort | undefined,
  ): Promise<Started> {
    const gone = new AbortController();
    const { method, url, body } = hop;
    const hasBody = body !== null && (typeof body !== "string" || !("content-type" in hop.headers));
    const request = new Request(url, {
      method,
      headers: wireHeaders(hop),
      // Given text, Request would add a content-type that was not sent.
      body: hasBody ? bytesOf(body) : body,
      signal: gone.signal,
    });
    const stopListening = onAbort?.(() => gone.abort());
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
    if (reply instanceof Response && reply.type === "error") throw httpErrors.dropped(url);
    return this.#start(hop, reply, gone, request);
  }

  /** `request` is held until the body ends, because its signal follows `gone` only while it is alive. */
  #start(hop: Hop, reply: Wire | HttpReply | Response, gone?: AbortController, request?: Request): Started {
    try {
      const wire = request
        ? toWire(reply instanceof Response ? replyOf(reply) : (reply as HttpReply), this.#context)
        : (reply as Wire);
      if (isWhole(wire.body)) return wire as Started;
      const leaving = gone ?? new AbortController();
      const flow = flowOf(
        this.#engine,
        `The reply to ${showHop(hop)}`,
        wire.body(request?.signal ?? leaving.signal),
      );
      const cancel = (reason: unknown): void => {
        if (!request?.signal.aborted) leaving.abort();
        flow.cancel(reason);
      };
      return { ...wire, body: { read: flow.read, cancel } };
    } catch (error) {
      throw this.#misuse(`The reply to ${showHop(hop)}`, error);
    }
  }

  #misuse(what: string, error: unknown): Problem {
    const reason = error instanceof Error ? error.message : String(error);
    return this.#engine.problems.report("threw", `${what} cannot be sent. ${reason}`, { cause: error });
  }
}
