import { snapshot } from "../../engine/index.js";
import type { EmbedOptions, Model, ModelOptions } from "./sdk.js";

/** A part of a message. */
export type AiMessagePart =
  | { readonly type: "text" | "reasoning"; readonly text: string }
  | {
      readonly type: "file";
      readonly mediaType: string;
      readonly filename?: string;
      /** Bytes, base64, or the text of a URL, which is never downloaded. */
      readonly data: unknown;
    }
  | {
      readonly type: "tool-call";
      readonly toolCallId: string;
      readonly toolName: string;
      readonly input: unknown;
    }
  | {
      readonly type: "tool-result";
      readonly toolCallId: string;
      readonly toolName: string;
      /** Such as `{ type: "json", value }` or `{ type: "error-text", value }`. */
      readonly output: { readonly type: string; readonly value?: unknown };
    };

/** A message as the model saw it. */
export interface AiMessage {
  readonly role: "system" | "user" | "assistant" | "tool";
  /** A string if the message is one piece of plain text. */
  readonly content: string | readonly AiMessagePart[];
  readonly providerOptions?: unknown;
}

/** A tool that the model was offered. */
export interface AiTool {
  readonly name: string;
  readonly description?: string;
  /** A JSON Schema. A provider's own tool has none. */
  readonly inputSchema?: unknown;
}

/** The settings that the call gave, and no others. */
export interface AiSettings {
  readonly temperature?: number;
  readonly maxOutputTokens?: number;
  readonly topP?: number;
  readonly topK?: number;
  readonly presencePenalty?: number;
  readonly frequencyPenalty?: number;
  readonly stopSequences?: readonly string[];
  readonly seed?: number;
  readonly reasoning?: string;
  /** The length of the vectors that were asked for. */
  readonly dimensions?: number;
  /** Left out when it is `auto`. */
  readonly toolChoice?: { readonly type: string; readonly toolName?: string };
  /** What `output` asked for, with its JSON Schema. Left out for text. */
  readonly responseFormat?: { readonly type: "json"; readonly schema?: unknown; readonly name?: string };
  readonly providerOptions?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** With names in lower case, and without the SDK's `user-agent`. */
  readonly headers?: Readonly<Record<string, string>>;
}

/** One request to the model, as plain data. Each step and each retry makes one. */
export interface AiRequest {
  /** As the call named it, such as `openai/gpt-5`. */
  readonly modelId: string;
  /** Such as `openai.chat`; `gateway` for a model named by a string. */
  readonly provider: string;
  /** The system messages that come first, joined by blank lines. */
  readonly system: string | undefined;
  /** The text of the last user message. */
  readonly prompt: string;
  /** The conversation that follows `system`. */
  readonly messages: readonly AiMessage[];
  readonly tools: readonly AiTool[];
  readonly settings: AiSettings;
  /** The texts to embed, in a request for embeddings alone. Each is a user message too, and `prompt` has one to a line. */
  readonly values?: readonly string[];
  /** Whether the reply was asked for as a stream. */
  readonly stream: boolean;
  /** The virtual wall clock, in epoch milliseconds. */
  readonly time: number;
}

type Fields = Record<string, unknown>;

/** A copy without the fields that are undefined. */
export function defined<T>(fields: object): T {
  const copy: Fields = {};
  for (const key in fields) {
    const value = (fields as Fields)[key];
    if (value !== undefined) copy[key] = snapshot(value);
  }
  return copy as T;
}

/** A file's data is tagged with its kind in version 7 of the SDK, and bare in version 6. */
function toPart(part: { type: string; data?: unknown }): AiMessagePart {
  if (part.type !== "file") return defined(part);
  const tagged = part.data as { data?: unknown; url?: URL };
  const data = tagged.url ?? tagged.data ?? tagged;
  return defined({ ...part, data: data instanceof URL ? data.href : data, originalUrl: undefined });
}

function toMessage({ role, content, providerOptions }: ModelOptions["prompt"][number]): AiMessage {
  const [first] = content;
  const isPlain =
    content.length === 1 && typeof first === "object" && first.type === "text" && !first.providerOptions;
  const message = {
    role,
    content: typeof content === "string" ? content : isPlain ? first.text : content.map(toPart),
  };
  return providerOptions ? { ...message, providerOptions: snapshot(providerOptions) } : message;
}

/** The text of a message's content, without its files, reasoning and tool calls. */
export function textOf(content: AiMessage["content"]): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

function toSettings(options: Partial<ModelOptions> & { dimensions?: number }): AiSettings {
  const { toolChoice, responseFormat } = options;
  let headers: Fields | undefined;
  for (const name in options.headers) {
    const value = options.headers[name];
    if (value !== undefined && name.toLowerCase() !== "user-agent")
      (headers ??= {})[name.toLowerCase()] = value;
  }
  return defined({
    temperature: options.temperature,
    maxOutputTokens: options.maxOutputTokens,
    topP: options.topP,
    topK: options.topK,
    presencePenalty: options.presencePenalty,
    frequencyPenalty: options.frequencyPenalty,
    stopSequences: options.stopSequences,
    seed: options.seed,
    reasoning: options.reasoning,
    dimensions: options.dimensions,
    toolChoice: toolChoice?.type === "auto" ? undefined : toolChoice,
    responseFormat: responseFormat?.type === "json" ? defined(responseFormat) : undefined,
    providerOptions: options.providerOptions,
    headers,
  });
}

export type ModelName = Pick<Model, "modelId" | "provider">;

/** A request before the provider has noted its time. */
export type Asked = Omit<AiRequest, "time">;

/** A request from its whole conversation, whichever way that came. */
export function askedOf(
  { modelId, provider }: ModelName,
  conversation: readonly AiMessage[],
  rest: Pick<AiRequest, "tools" | "settings" | "stream">,
): Asked {
  const messages: AiMessage[] = [];
  const system: string[] = [];
  for (const message of conversation) {
    if (message.role !== "system" || messages.length > 0) messages.push(message);
    else system.push(textOf(message.content));
  }
  return {
    modelId,
    provider,
    system: system.length > 0 ? system.join("\n\n") : undefined,
    prompt: textOf(messages.findLast(({ role }) => role === "user")?.content ?? ""),
    messages,
    ...rest,
  };
}

/** What the SDK has asked a language model, as it is now. */
export function askedBySdk(model: ModelName, options: ModelOptions, stream: boolean): Asked {
  const tools = options.tools?.map((tool) => defined<AiTool>({ ...tool, type: undefined })) ?? [];
  return askedOf(model, options.prompt.map(toMessage), { tools, settings: toSettings(options), stream });
}

/** A request for embeddings. */
export function askedToEmbed(model: ModelName, options: EmbedOptions): Asked {
  const values = [...options.values];
  const messages = values.map((content): AiMessage => ({ role: "user", content }));
  const asked = askedOf(model, messages, { tools: [], settings: toSettings(options), stream: false });
  return { ...asked, prompt: values.join("\n"), values };
}
