import { clip, count, type Engine, type Entry, likenessTo, type Script } from "../../engine/index.js";
import { Completion } from "./completion.js";
import { Delivery } from "./delivery.js";
import { exchangeOf, VECTORS } from "./port.js";
import { type Answer, type Reply, toReply } from "./reply.js";
import type { AiRequest, Asked } from "./request.js";
import { Vectors } from "./vectors.js";

const ID_ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/**
 * Each request keeps its whole conversation, and each stream its chunks, so runaway code is stopped
 * by size as well as by calls. Size is counted in messages and chunks.
 */
const SIZE_FOR_EACH_CALL = 25;
/** A stream keeps much besides its chunks, and a retried failure takes a real millisecond. */
const SIZE_OF_A_STREAM_OR_FAILURE = 100;

/** A vector counts as one message for each so many numbers. */
const NUMBERS_IN_A_MESSAGE = 128;

/** Whether it is a failure and nothing else, which is all that a request for embeddings takes from the script. */
function isOnlyFailure(answer: Answer | undefined): boolean {
  if (typeof answer !== "object" || answer.text || answer.json || answer.reasoning || answer.toolCalls)
    return false;
  return Boolean(answer.error ?? answer.disconnect) || answer.delayMs === Infinity;
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

/** Stands where a provider's servers would: it records each request, and answers from the script. */
export class Provider {
  readonly requests: AiRequest[] = [];
  readonly script: Script<Answer>;
  readonly vectors: Vectors;
  readonly #engine: Engine;
  #idStem: string | undefined;
  #ids = 0;
  #size = 0;
  #hasUnknownTool = false;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.script = engine.script("ai.reply", "reply");
    this.vectors = new Vectors(engine.problems);
  }

  /** An id of the SDK's usual length, which depends only on the seed and on how many came before. */
  readonly newId = (prefix: string): string => {
    this.#idStem ??= this.#engine.seeded("ai").text(16, ID_ALPHABET);
    return `${prefix}${this.#idStem}${10_000_000 + this.#ids++}`;
  };

  /** Answers one request, made on behalf of the journal's `call`, on a later turn. */
  async answer(call: Entry, asked: Asked, signal: AbortSignal | undefined): Promise<Delivery> {
    const { time } = this.#engine;
    const request = { ...asked, time: time.now };
    await time.turns.next();
    signal?.throwIfAborted();
    if (this.#engine.isHalted) return new Promise(() => {});
    this.#checkLimits(call, request);
    this.requests.push(request);
    const exchange = exchangeOf(call);
    exchange.prompt ??= request.prompt;
    let taken: Answer | undefined;
    const scripted = (): Reply | Promise<Reply> => {
      if (request.values && !isOnlyFailure(this.script.peek())) return VECTORS;
      const isListed = this.script.left > 0;
      const answer = this.script.next();
      if (isListed) taken = answer;
      return this.#resolve(answer, call, request, signal);
    };
    const next = exchange.fault ? exchange.fault(scripted, request) : scripted();
    const reply = next instanceof Promise ? await next : next;
    // A client's retry is another call to `fetch`, and needs the reply that the fault has spoilt.
    if (call.method === "fetch" && exchange.fault && reply.disconnect && taken && !isOnlyFailure(taken))
      this.script.putBack(taken);
    exchange.replies.push(reply);
    this.#noteUnknownTool(reply, request);
    const vectors = reply === VECTORS ? this.vectors.of(request) : [];
    const completion = new Completion(request, reply, this.newId, vectors);
    if (request.stream || reply.error || reply.disconnect) this.#size += SIZE_OF_A_STREAM_OR_FAILURE;
    if (request.stream) this.#size += completion.chunkCount;
    for (const { length } of vectors) this.#size += length / NUMBERS_IN_A_MESSAGE;
    return new Delivery(time, completion, signal, exchange.deadlines);
  }

  #resolve(
    answer: Answer | undefined,
    call: Entry,
    request: AiRequest,
    signal: AbortSignal | undefined,
  ): Reply | Promise<Reply> {
    if (typeof answer === "function") return unlessAborted(this.#ask(answer, request), signal);
    if (answer) return answer;
    const { problems, redactor } = this.#engine;
    const { used } = this.script;
    const after = request.messages.at(-1)?.role === "tool" ? ", and then the results of its tool calls" : "";
    const asked = `${call.owner.label} asked ${request.modelId} ${JSON.stringify(clip(request.prompt, 300, redactor))}${after}`;
    throw used > 0
      ? problems.report(
          "exhausted",
          `${asked}, but the script of ${count(used, "reply")} ran out. Each step and each retry takes one. Add a reply to the list, or find the extra call.`,
        )
      : problems.report("unscripted", `${asked}, but no reply is scripted. Give one with ai.reply("…").`);
  }

  async #ask(responder: Exclude<Answer, Reply>, request: AiRequest): Promise<Reply> {
    const { problems } = this.#engine;
    const what = "The function given to ai.reply";
    let value: unknown;
    try {
      value = await responder(request);
    } catch (error) {
      throw problems.reportThrown(what, error);
    }
    try {
      return toReply(value, `${what} gave`);
    } catch (error) {
      throw problems.report("unsupported", (error as Error).message);
    }
  }

  /** Real models invent tools, so a script may too. But if its test fails, a misspelt name is the likely cause. */
  #noteUnknownTool({ toolCalls = [] }: Reply, { tools, modelId }: AiRequest): void {
    const unknown = toolCalls.find(({ name }) => !tools.some((tool) => tool.name === name));
    if (!unknown || this.#hasUnknownTool) return;
    this.#hasUnknownTool = true;
    this.#engine.addHint(() => {
      const likeness = likenessTo(unknown.name.toLowerCase());
      const [closest] = tools
        .map((tool) => tool.name)
        .sort((a, b) => likeness(b.toLowerCase()) - likeness(a.toLowerCase()));
      const offered = closest === undefined ? "It has no tools" : `Closest: ${JSON.stringify(closest)}`;
      return `ai.reply called the tool ${JSON.stringify(unknown.name)}, which the request to ${modelId} did not offer. ${offered}.`;
    });
  }

  /** The engine counts calls, but one call can loop through steps for ever. */
  #checkLimits({ owner }: Entry, request: AiRequest): void {
    const { port } = owner;
    this.#size += request.messages.length;
    if (this.#size <= port.usage.callLimit * SIZE_FOR_EACH_CALL) return;
    const message =
      `${owner.label} was refused: after ${count(this.requests.length, "request")}, the ai port has had too many messages, streams, vectors or failures. ` +
      "The code is probably in an endless loop; give its steps, turns or retries an end. If the work really is that large, raise `limits.calls`.";
    const error =
      port.usage.countRefusal() === 1 ? this.#engine.problems.report("limit", message) : new Error(message);
    port.usage.exhaust();
    this.#engine.time.stop(error);
    throw error;
  }
}
