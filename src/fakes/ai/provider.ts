import { clip, count, type Engine, type Entry, type Script } from "../../engine/index.js";
import { exchangeOf } from "./port.js";
import { type Answer, type Reply, toReply } from "./reply.js";
import { type AiRequest, type ModelName, toRequest } from "./request.js";
import { ModelResponse } from "./response.js";
import type { Generated, ModelOptions, Streamed } from "./sdk.js";

const ID_ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/**
 * Each request keeps its whole conversation, and each stream its chunks, so runaway code is stopped
 * by size as well as by calls. Size is counted in messages and chunks.
 */
const SIZE_FOR_EACH_CALL = 25;
/** A stream keeps much besides its chunks, and a retried failure takes a real millisecond. */
const SIZE_OF_A_STREAM_OR_FAILURE = 100;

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
  readonly #engine: Engine;
  #idStem: string | undefined;
  #ids = 0;
  #size = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.script = engine.script("ai.reply", "reply");
  }

  /** An id of the SDK's usual length, which depends only on the seed and on how many came before. */
  readonly newId = (prefix: string): string => {
    this.#idStem ??= this.#engine.seeded("ai").text(16, ID_ALPHABET);
    return `${prefix}${this.#idStem}${10_000_000 + this.#ids++}`;
  };

  /** Answers one request, made on behalf of the journal's `call`, on a later turn. */
  async answer(
    call: Entry,
    model: ModelName,
    options: ModelOptions,
    isStream: boolean,
  ): Promise<Generated | Streamed> {
    const { time } = this.#engine;
    const { abortSignal: signal } = options;
    const request = toRequest(model, options, isStream, time.now);
    await time.turns.next();
    signal?.throwIfAborted();
    if (this.#engine.isHalted) return new Promise(() => {});
    this.#checkLimits(call, request);
    this.requests.push(request);
    const exchange = exchangeOf(call);
    const scripted = (): Reply | Promise<Reply> => this.#next(call, request, signal);
    const next = exchange.fault ? exchange.fault(scripted, request) : scripted();
    const reply = next instanceof Promise ? await next : next;
    exchange.replies.push(reply);
    const response = new ModelResponse(time, this.newId, request, reply, signal);
    if (isStream || reply.error || reply.disconnect) this.#size += SIZE_OF_A_STREAM_OR_FAILURE;
    if (!isStream) return response.whole();
    this.#size += response.chunkCount;
    return response.stream(exchange.deadlines);
  }

  #next(call: Entry, request: AiRequest, signal: AbortSignal | undefined): Reply | Promise<Reply> {
    const answer = this.script.next();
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

  /** The engine counts calls, but one call can loop through steps for ever. */
  #checkLimits({ owner }: Entry, request: AiRequest): void {
    const { port } = owner;
    this.#size += request.messages.length;
    if (this.#size <= port.usage.callLimit * SIZE_FOR_EACH_CALL) return;
    const message =
      `${owner.label} was refused: after ${count(this.requests.length, "request")}, the ai port has had too many messages, streams or failures. ` +
      "The code is probably in an endless loop; give its steps, turns or retries an end. If the work really is that large, raise `limits.calls`.";
    const error =
      port.usage.countRefusal() === 1 ? this.#engine.problems.report("limit", message) : new Error(message);
    port.usage.exhaust();
    this.#engine.time.stop(error);
    throw error;
  }
}
