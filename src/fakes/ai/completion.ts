import type { AiReply, Reply } from "./reply.js";
import { type AiRequest, type AiTool, textOf } from "./request.js";

/** A word, with the spaces and punctuation after it. */
const WORD = /[\p{L}\p{M}\p{N}]{1,24}[^\p{L}\p{M}\p{N}]*|[^\p{L}\p{M}\p{N}]+/gu;
/** The SDK parses the whole of an object again at each chunk, so a long text gets longer chunks. */
const MOST_CHUNKS = 500;

/** A piece of what the model says. */
export interface Piece {
  readonly type: "reasoning" | "text" | "tool-call";
  /** For a tool call, its input as JSON. */
  readonly text: string;
  /** The chunks that the script gave, if it did. */
  readonly chunks?: readonly string[];
  /** These two are empty but for a tool call. */
  readonly callId: string;
  readonly toolName: string;
}

export interface Usage {
  /** All that was read, with the two cached parts. */
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** All that was written, with the reasoning. */
  readonly output: number;
  readonly reasoning: number;
}

const tokens = (characters: number): number => Math.ceil(characters / 4);

function split(text: string): string[] {
  const words = text.match(WORD) ?? [];
  const size = Math.ceil(words.length / MOST_CHUNKS);
  return Array.from({ length: Math.ceil(words.length / size) }, (_, at) =>
    words.slice(at * size, (at + 1) * size).join(""),
  );
}

/** The chunks in which a stream gives a piece. */
export const chunksOf = ({ chunks, text }: Piece): readonly string[] => chunks ?? split(text);

/** The tool that a request makes the model call, if it asks for an object in that way and in no other. */
function forcedTool({ settings: { responseFormat, toolChoice }, tools }: AiRequest): AiTool | undefined {
  if (responseFormat) return undefined;
  if (toolChoice?.type === "tool") return tools.find(({ name }) => name === toolChoice.toolName);
  // The AI SDK's Anthropic provider adds a tool named `json` to the caller's own.
  if (toolChoice?.type === "required") return tools.find(({ name }) => tools.length === 1 || name === "json");
  return undefined;
}

/** `Output.array` and `Output.choice` ask the model for an object around the value that the user sees. */
function wrapJson(json: string, request: AiRequest): string {
  const schema = request.settings.responseFormat?.schema ?? forcedTool(request)?.inputSchema;
  const keys = Object.keys((schema as { properties?: object } | undefined)?.properties ?? {}).join();
  const isBare = (keys === "elements" && json.startsWith("[")) || (keys === "result" && json.startsWith('"'));
  return isBare ? `{"${keys}":${json}}` : json;
}

/** The text that a reply sends. */
export function replyText({ text = "", json }: Reply, request: AiRequest): string {
  if (json !== undefined) return wrapJson(json, request);
  return typeof text === "string" ? text : text.join("");
}

/** What the model makes of one request, in no provider's format. */
export class Completion {
  readonly request: AiRequest;
  readonly reply: Reply;
  /** Each format puts its own prefix before it. */
  readonly id: string;
  readonly pieces: Piece[] = [];
  /** A vector for each of the request's `values`. */
  readonly vectors: number[][];

  constructor(request: AiRequest, reply: Reply, newId: (prefix: string) => string, vectors: number[][]) {
    this.request = request;
    this.reply = reply;
    this.id = newId("");
    this.vectors = vectors;
    const text = replyText(reply, request);
    const tool = reply.json === undefined ? undefined : forcedTool(request);
    const calls = [...(reply.toolCalls ?? [])];
    const noCall = { callId: "", toolName: "" };
    const chunks = typeof reply.text === "object" ? reply.text : undefined;
    if (reply.reasoning) this.pieces.push({ type: "reasoning", text: reply.reasoning, ...noCall });
    if (tool) calls.push({ name: tool.name, input: text });
    else if (text) this.pieces.push({ type: "text", text, chunks, ...noCall });
    for (const { name, input, id = newId("call_") } of calls)
      this.pieces.push({ type: "tool-call", text: input, callId: id, toolName: name });
  }

  /** How many chunks a stream of it has. */
  get chunkCount(): number {
    return this.pieces.reduce((sum, piece) => sum + chunksOf(piece).length, 0);
  }

  /** When it began, in epoch seconds. */
  get created(): number {
    return Math.floor(this.request.time / 1000);
  }

  get finishReason(): NonNullable<AiReply["finishReason"]> {
    if (this.reply.error) return "error";
    return this.reply.finishReason ?? (this.pieces.at(-1)?.type === "tool-call" ? "tool-calls" : "stop");
  }

  get usage(): Usage {
    const { usage = {}, reasoning: thoughts = "" } = this.reply;
    const { system = "", messages } = this.request;
    const read = messages.reduce((sum, { content }) => sum + textOf(content).length, system.length);
    const written = this.pieces.reduce((sum, { text }) => sum + text.length, -thoughts.length);
    const { cacheReadTokens: cacheRead = 0, cacheWriteTokens: cacheWrite = 0 } = usage;
    const { inputTokens: input = cacheRead + cacheWrite + tokens(read) } = usage;
    const reasoning =
      usage.reasoningTokens ?? Math.min(tokens(thoughts.length), usage.outputTokens ?? Infinity);
    const { outputTokens: output = reasoning + tokens(written) } = usage;
    return { input, cacheRead, cacheWrite, output, reasoning };
  }

  /** The text of the piece of this type, if there is one. */
  said(type: "reasoning" | "text"): string | undefined {
    return this.pieces.find((piece) => piece.type === type)?.text;
  }
}
