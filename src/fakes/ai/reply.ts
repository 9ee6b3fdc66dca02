import { inspect } from "node:util";
import {
  ANYTHING,
  badArgument,
  checkFields,
  each,
  either,
  type FieldRule,
  FLAG,
  isRecord,
  listOf,
  oneOf,
  RECORD,
  TEXT,
  wholeNumberFrom,
} from "../../options/index.js";
import type { AiRequest } from "./request.js";

const FINISH_REASONS = ["stop", "length", "content-filter", "tool-calls", "error", "other"] as const;

/** A failure that the provider reports. */
export interface AiProviderError {
  /** From 400 to 599. The SDK retries 408, 409, 429 and 5xx. */
  readonly status: number;
  /** Such as `{ "retry-after": "30" }`. */
  readonly headers?: Readonly<Record<string, string>>;
  /** By default, the name of the status. */
  readonly message?: string;
  /** The `type` in the error's body, such as `model_not_found`. By default, the provider's own for that status. */
  readonly type?: string;
  /** The `code` in the error's body, such as `insufficient_quota`. */
  readonly code?: string;
}

interface ToolCall {
  /** One of the request's tools, or any other name for a model that invents one. */
  readonly name: string;
  /** A string is sent as it is, so it can be invalid JSON. */
  readonly input?: unknown;
  readonly id?: string;
}

/** What the model does with one request. `{}` is an empty reply. */
export interface AiReply {
  /** A stream gives it word by word, or in the chunks of a list. */
  readonly text?: string | readonly string[];
  /** Sent as JSON, for `output`. For JSON that is invalid or cut off, use `text`. */
  readonly object?: unknown;
  readonly toolCalls?: readonly ToolCall[];
  readonly reasoning?: string;
  /** The pages that the text cites. */
  readonly sources?: readonly { readonly url: string; readonly title?: string; readonly id?: string }[];
  /** The AI SDK's `providerMetadata`, by provider. OpenAI's and Anthropic's wire formats have no place for it. */
  readonly providerMetadata?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** By default `tool-calls` if there are any, and otherwise `stop`. */
  readonly finishReason?: (typeof FINISH_REASONS)[number];
  /** By default, a token for every four characters of text. */
  readonly usage?: {
    readonly inputTokens?: number;
    readonly outputTokens?: number;
    /** The sum of those two, which must be given with it. */
    readonly totalTokens?: number;
    /** The part of `inputTokens` that was read from a cache. */
    readonly cacheReadTokens?: number;
    /** The part of `inputTokens` that was written to a cache. */
    readonly cacheWriteTokens?: number;
    /** The part of `outputTokens` that was reasoning. */
    readonly reasoningTokens?: number;
  };
  /** The request fails. Beside text, a stream gives the text first. */
  readonly error?: AiProviderError;
  /** The connection drops. Beside text, a stream gives the text first. */
  readonly disconnect?: boolean;
  /** Virtual milliseconds before the response begins. `Infinity` is a model that never answers. */
  readonly delayMs?: number;
  /** Virtual milliseconds before each chunk. `generateText` waits for them all. */
  readonly chunkDelayMs?: number;
}

/** Answers by request. It may wait on the clock. */
type Responder = (request: AiRequest) => string | AiReply | PromiseLike<string | AiReply>;

/** A single value answers every request. A list is used up in order, and goes first. */
export type AiScript = string | AiReply | Responder | readonly AiScript[];

/** A reply that has been checked and copied, with its `object` and each tool's `input` as JSON. */
export interface Reply extends Omit<AiReply, "object" | "toolCalls"> {
  readonly json?: string | undefined;
  readonly toolCalls?: readonly (ToolCall & { readonly input: string })[];
}

export type Answer = Reply | Responder;

const NAME: FieldRule = ["a string that is not empty", (name) => typeof name === "string" && name !== ""];
const DELAY: FieldRule = ["milliseconds from 0", (ms) => typeof ms === "number" && ms >= 0];
const recordOf = ([wanted, fits]: FieldRule): FieldRule => [
  `an object in which each value is ${wanted}`,
  (record) => isRecord(record) && Object.values(record).every(fits),
];

const REPLY_FIELDS = {
  text: either(TEXT, listOf(TEXT)),
  object: ANYTHING,
  toolCalls: listOf(RECORD),
  reasoning: TEXT,
  sources: listOf(RECORD),
  providerMetadata: recordOf(RECORD),
  finishReason: oneOf(...FINISH_REASONS),
  usage: RECORD,
  error: RECORD,
  disconnect: FLAG,
  delayMs: DELAY,
  chunkDelayMs: DELAY,
};
const TOOL_CALL_FIELDS = { name: NAME, input: ANYTHING, id: NAME };
const SOURCE_FIELDS = { url: NAME, title: TEXT, id: NAME };
const USAGE_FIELDS = each(
  ["inputTokens", "outputTokens", "totalTokens", "cacheReadTokens", "cacheWriteTokens", "reasoningTokens"],
  wholeNumberFrom(0),
);
const ERROR_FIELDS: Record<string, FieldRule> = {
  status: [
    "a whole number from 400 to 599",
    (status) => typeof status === "number" && /^[45]\d\d$/.test(String(status)),
  ],
  headers: recordOf(TEXT),
  ...each(["message", "type", "code"], TEXT),
};

/** Checks a part of a reply, whose first field is required. */
function checkPart(what: string, part: object, rules: Record<string, FieldRule>): void {
  checkFields(what, part, rules);
  const [required] = Object.keys(rules);
  if (Reflect.get(part, required!) === undefined) throw badArgument(`${what} needs "${required}".`);
}

function toJson(what: string, value: unknown): string {
  let json: string | undefined;
  try {
    json = JSON.stringify(value);
  } catch (error) {
    throw badArgument(`${what} has no JSON: ${(error as Error).message}`);
  }
  if (json === undefined) throw badArgument(`${what} has no JSON: it is a ${typeof value}.`);
  return json;
}

function contradictionIn({ text, object, error, disconnect, usage = {} }: AiReply): string | undefined {
  const { inputTokens = NaN, outputTokens = NaN, totalTokens } = usage;
  const { cacheReadTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } = usage;
  if (text !== undefined && object !== undefined) return "give text or object, not both";
  if (error && disconnect) return "give error or disconnect, not both";
  if (cacheReadTokens + cacheWriteTokens > inputTokens)
    return "cacheReadTokens and cacheWriteTokens are parts of inputTokens, and come to more";
  if (reasoningTokens > outputTokens) return "reasoningTokens is a part of outputTokens, and is more";
  if (totalTokens !== undefined && totalTokens !== inputTokens + outputTokens)
    return "totalTokens must be the sum of inputTokens and outputTokens, so give both";
  return undefined;
}

function checkAndCopy(reply: AiReply, what: string): Reply {
  checkFields(what, reply, REPLY_FIELDS);
  const { object, toolCalls, providerMetadata, ...plain } = reply;
  if (plain.usage) checkFields(`${what}'s usage`, plain.usage, USAGE_FIELDS);
  if (plain.error) checkPart(`${what}'s error`, plain.error, ERROR_FIELDS);
  for (const source of plain.sources ?? []) checkPart(`${what}'s source`, source, SOURCE_FIELDS);
  for (const call of toolCalls ?? []) checkPart(`${what}'s tool call`, call, TOOL_CALL_FIELDS);
  const contradiction = contradictionIn(reply);
  if (contradiction) throw badArgument(`${what}: ${contradiction}.`);
  // This throws for a name or a value that HTTP cannot carry.
  if (plain.error?.headers) void new Headers(plain.error.headers);
  return {
    ...structuredClone(plain),
    json: object === undefined ? undefined : toJson(`${what}'s object`, object),
    providerMetadata: providerMetadata && JSON.parse(toJson(`${what}'s providerMetadata`, providerMetadata)),
    toolCalls: toolCalls?.map(({ input = {}, ...call }) => ({
      ...call,
      input: typeof input === "string" ? input : toJson(`${what}'s tool input`, input),
    })),
  };
}

/** Checks one reply. `what` begins the error for a bad one. */
export function toReply(value: unknown, what: string): Reply {
  if (typeof value === "string") return { text: value };
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    const given = value instanceof Error ? String(value) : inspect(value, { depth: -1 });
    throw new TypeError(
      `${what} ${given}. A reply is a string, or an object such as { object }, { toolCalls } or { error: { status: 429 } }.`,
    );
  }
  return checkAndCopy(value as AiReply, `${what} a bad reply. The reply`);
}

/** Checks a whole script, so that a mistake fails at the line that gives it. */
export function toAnswers(script: AiScript): Answer | Answer[] {
  if (Array.isArray(script)) return Array.from(script as AiScript[], toAnswers).flat();
  return typeof script === "function" ? script : toReply(script, "ai.reply was given");
}
