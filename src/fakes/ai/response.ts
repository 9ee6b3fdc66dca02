import type { VirtualTime } from "../../engine/index.js";
import type { Deadlines } from "./deadlines.js";
import { disconnectError, errorDetails, statusError } from "./errors.js";
import type { Reply } from "./reply.js";
import { type AiRequest, textOf } from "./request.js";
import type { Generated, Streamed, StreamPart } from "./sdk.js";

/** A word, with the spaces and punctuation after it. */
const WORD = /[\p{L}\p{M}\p{N}]{1,24}[^\p{L}\p{M}\p{N}]*|[^\p{L}\p{M}\p{N}]+/gu;
/** The SDK parses the whole of an object again at each chunk, so a long text gets longer chunks. */
const MOST_CHUNKS = 500;

type Content = Extract<Generated["content"][number], { type: "text" | "reasoning" | "tool-call" }>;

const tokens = (characters: number): number => Math.ceil(characters / 4);

function split(text: string): string[] {
  const words = text.match(WORD) ?? [];
  const size = Math.ceil(words.length / MOST_CHUNKS);
  return Array.from({ length: Math.ceil(words.length / size) }, (_, at) =>
    words.slice(at * size, (at + 1) * size).join(""),
  );
}

/** `Output.array` and `Output.choice` ask the model for an object around the value that the user sees. */
function wrapJson(json: string, { settings }: AiRequest): string {
  const schema = settings.responseFormat?.schema as { properties?: object } | undefined;
  const keys = Object.keys(schema?.properties ?? {}).join();
  const isBare = (keys === "elements" && json.startsWith("[")) || (keys === "result" && json.startsWith('"'));
  return isBare ? `{"${keys}":${json}}` : json;
}

/** The text that a reply sends. */
export function replyText({ text = "", json }: Reply, request: AiRequest): string {
  if (json !== undefined) return wrapJson(json, request);
  return typeof text === "string" ? text : text.join("");
}

/** A reply on its way to the SDK, whole or as a stream. */
export class ModelResponse {
  readonly #time: VirtualTime;
  readonly #reply: Reply;
  readonly #request: AiRequest;
  readonly #signal: AbortSignal | undefined;
  readonly #content: Content[] = [];
  readonly #metadata: { id: string; modelId: string; timestamp: Date };

  constructor(
    time: VirtualTime,
    newId: (prefix: string) => string,
    request: AiRequest,
    reply: Reply,
    signal: AbortSignal | undefined,
  ) {
    this.#time = time;
    this.#reply = reply;
    this.#request = request;
    this.#signal = signal;
    this.#metadata = { id: newId("resp_"), modelId: request.modelId, timestamp: new Date(time.now) };
    const text = replyText(reply, request);
    if (reply.reasoning) this.#content.push({ type: "reasoning", text: reply.reasoning });
    if (text) this.#content.push({ type: "text", text });
    for (const { name, input, id = newId("call_") } of reply.toolCalls ?? []) {
      this.#content.push({ type: "tool-call", toolCallId: id, toolName: name, input });
    }
  }

  /** How many chunks a stream of it has. */
  get chunkCount(): number {
    return this.#content.reduce((sum, part) => sum + this.#chunks(part).length, 0);
  }

  whole(): Generated | Promise<Generated> {
    const { delayMs = 0, chunkDelayMs } = this.#reply;
    const chunks = chunkDelayMs ? this.chunkCount : 0;
    const ms = chunks > 0 ? delayMs + chunks * chunkDelayMs! : delayMs;
    return ms > 0 ? this.#sleep(ms).then(() => this.#generated()) : this.#generated();
  }

  #generated(): Generated {
    this.#throwIfFailed();
    return {
      content: this.#content,
      finishReason: this.#finishReason(),
      usage: this.#usage(),
      warnings: [],
      response: { headers: { "content-type": "application/json" }, ...this.#metadata },
    };
  }

  async stream(deadlines: Deadlines | undefined): Promise<Streamed> {
    const { delayMs = 0, chunkDelayMs = 0 } = this.#reply;
    if (delayMs > 0) await this.#sleep(delayMs);
    if (this.#content.length === 0) this.#throwIfFailed();
    const time = this.#time;
    const parts = this.#parts();
    // Chunks fall due from the start of the response, however slowly they are read.
    let due = time.elapsed;
    const cancelled = new AbortController();
    const signal = AbortSignal.any([cancelled.signal, ...(this.#signal ? [this.#signal] : [])]);
    deadlines?.streamBegan();
    const stream = new ReadableStream<StreamPart>({
      pull: async (controller) => {
        const { value: part } = parts.next();
        const isChunk = part?.type.endsWith("-delta") === true;
        if (isChunk) due += chunkDelayMs;
        if (due > time.elapsed) await this.#sleep(due - time.elapsed, signal);
        // With a turn to each chunk, the reader has had all that came before an abort or a break.
        else if (isChunk || !part) await time.turns.next();
        signal.throwIfAborted();
        deadlines?.streamGave(isChunk ? "chunk" : part?.type);
        if (part) return controller.enqueue(part);
        if (!this.#reply.disconnect) return controller.close();
        deadlines?.clear();
        throw disconnectError(true, this.#body());
      },
      cancel: () => cancelled.abort(),
    });
    return { stream, response: { headers: { "content-type": "text/event-stream" } } };
  }

  *#parts(): Generator<StreamPart, undefined> {
    yield { type: "stream-start", warnings: [] };
    yield { type: "response-metadata", ...this.#metadata };
    const { error, disconnect } = this.#reply;
    for (const part of this.#content) {
      const isTool = part.type === "tool-call";
      const kind = isTool ? "tool-input" : part.type;
      const id = isTool ? part.toolCallId : `${kind}-0`;
      yield { type: `${kind}-start`, id, ...(isTool && { toolName: part.toolName }) } as StreamPart;
      for (const delta of this.#chunks(part)) yield { type: `${kind}-delta`, id, delta };
      if (part === this.#content.at(-1)) {
        if (disconnect) return;
        if (error) yield { type: "error", error: errorDetails(error) };
      }
      yield { type: `${kind}-end`, id };
      if (isTool) yield part;
    }
    yield { type: "finish", finishReason: this.#finishReason(), usage: this.#usage() };
  }

  #chunks(part: Content): readonly string[] {
    const { text } = this.#reply;
    if (part.type === "text" && typeof text === "object") return text;
    return split(part.type === "tool-call" ? part.input : part.text);
  }

  #sleep(ms: number, signal = this.#signal): Promise<void> {
    return this.#time.sleep("ai's reply", ms, { signal });
  }

  /** What an error tells of its request. Errors get printed, so the headers stay out. */
  #body(): object {
    return { model: this.#request.modelId, messages: this.#request.messages };
  }

  #throwIfFailed(): void {
    const { error, disconnect } = this.#reply;
    if (error) throw statusError(error, this.#body());
    if (disconnect) throw disconnectError(this.#content.length > 0, this.#body());
  }

  #finishReason(): Generated["finishReason"] {
    const { finishReason, toolCalls, error } = this.#reply;
    if (error) return { unified: "error", raw: undefined };
    const unified = finishReason ?? (toolCalls?.length ? "tool-calls" : "stop");
    return { unified, raw: unified.replace("-", "_") };
  }

  #usage(): Generated["usage"] {
    const { usage = {}, reasoning: thoughts = "" } = this.#reply;
    const { system = "", messages } = this.#request;
    const read = messages.reduce((sum, { content }) => sum + textOf(content).length, system.length);
    const written = this.#content.reduce(
      (sum, part) => sum + (part.type === "tool-call" ? part.input : part.text).length,
      -thoughts.length,
    );
    const { cacheReadTokens: cacheRead = 0, inputTokens = cacheRead + tokens(read) } = usage;
    const reasoning =
      usage.reasoningTokens ?? Math.min(tokens(thoughts.length), usage.outputTokens ?? Infinity);
    const { outputTokens = reasoning + tokens(written) } = usage;
    return {
      inputTokens: { total: inputTokens, noCache: inputTokens - cacheRead, cacheRead, cacheWrite: undefined },
      outputTokens: { total: outputTokens, text: outputTokens - reasoning, reasoning },
    };
  }
}
