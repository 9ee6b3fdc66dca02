import type {
  ContentBlock,
  ContentBlockParam,
  JSONOutputFormat,
  Message,
  MessageCreateParams,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  StopReason,
  TextCitation,
  ToolChoice,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import type { ErrorResponse } from "@anthropic-ai/sdk/resources/shared";
import { chunksOf, type Completion, type Piece } from "../completion.js";
import { Chunk, type Events } from "../delivery.js";
import { messageOf } from "../errors.js";
import type { AiProviderError } from "../reply.js";
import {
  type AiMessage,
  type AiMessagePart,
  type AiSettings,
  type AiTool,
  type Asked,
  askedOf,
  defined,
} from "../request.js";
import { Conversation, demand, filePart, parsed, settingsOf, textPart } from "./conversation.js";
import { type Endpoint, type Format, namedLines, typeOf } from "./format.js";

/** `output_format` is the beta's name for `output_config.format`. */
type Body = MessageCreateParams & { output_format?: JSONOutputFormat };
type Event = RawMessageStreamEvent | ErrorResponse | { type: "ping" };

const blocksOf = (content: string | readonly unknown[] = []): ContentBlockParam[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content as ContentBlockParam[]);

function partsOf(block: ContentBlockParam, conversation: Conversation): AiMessagePart[] {
  if (block.type === "text") return [textPart(block.text)];
  if (block.type === "thinking") return [{ type: "reasoning", text: block.thinking }];
  if (block.type === "tool_use") return [conversation.toolCall(block.id, block.name, block.input)];
  if (block.type !== "image" && block.type !== "document") return [];
  const { source } = block;
  if (source.type === "content")
    return blocksOf(source.content).flatMap((each) => partsOf(each, conversation));
  if ("data" in source) return [filePart(source.data, source.media_type)];
  return [
    filePart(
      source.type === "url" ? source.url : source.file_id,
      block.type === "image" ? "image/*" : "application/pdf",
    ),
  ];
}

function messagesOf({ system, messages }: Body): AiMessage[] {
  const conversation = new Conversation();
  const parts = (blocks: ContentBlockParam[]): AiMessagePart[] =>
    blocks.flatMap((block) => partsOf(block, conversation));
  for (const block of blocksOf(system)) conversation.add("system", parts([block]));
  for (const { role, content } of messages) {
    const blocks = blocksOf(content ?? []);
    const results = blocks.filter((block) => block.type === "tool_result");
    for (const result of results)
      conversation.addToolResult(result.tool_use_id, parts(blocksOf(result.content)), result.is_error);
    if (results.length < blocks.length) conversation.add(role, parts(blocks));
  }
  return conversation.messages;
}

function toolChoiceOf(choice: ToolChoice | undefined): AiSettings["toolChoice"] {
  if (choice?.type === "tool") return { type: "tool", toolName: choice.name };
  return choice && { any: { type: "required" }, none: { type: "none" }, auto: undefined }[choice.type];
}

function read(body: Body): Asked {
  const {
    model,
    messages,
    system: _,
    tools = [],
    stream,
    tool_choice,
    output_config,
    output_format,
    ...rest
  } = body;
  const { temperature, max_tokens, top_p, top_k, stop_sequences, ...others } = rest as typeof rest &
    Partial<Record<"temperature" | "top_p" | "top_k", number>>;
  demand({ model, messages, max_tokens });
  const format = output_config?.format ?? output_format;
  const common = {
    temperature,
    maxOutputTokens: max_tokens,
    topP: top_p,
    topK: top_k,
    stopSequences: stop_sequences,
    reasoning: output_config?.effort,
    toolChoice: toolChoiceOf(tool_choice),
    responseFormat: format && { type: "json" as const, schema: format.schema },
  };
  return askedOf({ provider: "anthropic.messages", modelId: model }, messagesOf(body), {
    tools: (tools as { type?: string; name?: string; description?: string; input_schema?: unknown }[]).map(
      ({ type, name = type, description, input_schema }) =>
        defined<AiTool>({ name, description, inputSchema: input_schema }),
    ),
    settings: settingsOf(common, "anthropic", others),
    stream: stream === true,
  });
}

const STOP_REASONS: Record<Completion["finishReason"], StopReason> = {
  stop: "end_turn",
  length: "max_tokens",
  "content-filter": "refusal",
  "tool-calls": "tool_use",
  error: "end_turn",
  other: "pause_turn",
};
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  500: "api_error",
  504: "timeout_error",
  529: "overloaded_error",
} as const;

const errorOf = (error: AiProviderError, { id }: Completion): ErrorResponse => ({
  type: "error",
  error: { type: typeOf(error, ERROR_TYPES), message: messageOf(error) },
  request_id: `req_${id}`,
});

/** Anthropic's `input_tokens` leaves out what was cached. */
const usageOf = ({ usage }: Completion): Usage => ({
  input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
  cache_read_input_tokens: usage.cacheRead,
  cache_creation_input_tokens: usage.cacheWrite,
  cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite, ephemeral_1h_input_tokens: 0 },
  output_tokens: usage.output,
  output_tokens_details: { thinking_tokens: usage.reasoning },
  server_tool_use: null,
  service_tier: "standard",
  inference_geo: null,
  speed: null,
});

const citationsOf = ({ reply, id }: Completion, cited_text: string): TextCitation[] | null =>
  reply.sources?.map(({ url, title = null }) => ({
    type: "web_search_result_location",
    url,
    title,
    cited_text,
    encrypted_index: id,
  })) ?? null;

/** A piece as a block, whole or as it is before its first chunk. */
function blockOf(completion: Completion, piece: Piece, isWhole: boolean): ContentBlock {
  const text = isWhole ? piece.text : "";
  if (piece.type === "text")
    return { type: "text", text, citations: isWhole ? citationsOf(completion, text) : null };
  if (piece.type === "reasoning")
    return { type: "thinking", thinking: text, signature: isWhole ? completion.id : "" };
  return {
    type: "tool_use",
    id: piece.callId,
    name: piece.toolName,
    input: isWhole ? parsed(text) : {},
    caller: { type: "direct" },
  };
}

function whole(completion: Completion): Message {
  const stop_reason = STOP_REASONS[completion.finishReason];
  return {
    id: `msg_${completion.id}`,
    type: "message",
    role: "assistant",
    model: completion.request.modelId,
    content: completion.pieces.map((piece) => blockOf(completion, piece, true)),
    stop_reason,
    stop_sequence: null,
    stop_details: stop_reason === "refusal" ? { type: "refusal", category: null, explanation: null } : null,
    container: null,
    diagnostics: null,
    usage: usageOf(completion),
  };
}

function deltaOf({ type }: Piece, chunk: string): RawContentBlockDelta {
  if (type === "text") return { type: "text_delta", text: chunk };
  return type === "reasoning"
    ? { type: "thinking_delta", thinking: chunk }
    : { type: "input_json_delta", partial_json: chunk };
}

function* events(completion: Completion): Events<Event> {
  const message = whole(completion);
  const { stop_reason, stop_details, usage } = message;
  const atStart = { ...usage, output_tokens: Math.min(usage.output_tokens, 1), output_tokens_details: null };
  yield {
    type: "message_start",
    message: { ...message, content: [], stop_reason: null, stop_details: null, usage: atStart },
  };
  yield { type: "ping" };
  for (const [index, piece] of completion.pieces.entries()) {
    const event = (delta: RawContentBlockDelta): Event => ({ type: "content_block_delta", index, delta });
    yield { type: "content_block_start", index, content_block: blockOf(completion, piece, false) };
    if (piece.type === "text")
      for (const citation of citationsOf(completion, piece.text) ?? [])
        yield event({ type: "citations_delta", citation });
    for (const chunk of chunksOf(piece)) yield new Chunk(event(deltaOf(piece, chunk)));
    if (piece.type === "reasoning") yield event({ type: "signature_delta", signature: completion.id });
    yield { type: "content_block_stop", index };
  }
  yield {
    type: "message_delta",
    delta: { stop_reason, stop_details, stop_sequence: null, container: null },
    usage,
  };
  yield { type: "message_stop" };
}

const format: Format<Event> = {
  idHeader: "request-id",
  whole,
  error: errorOf,
  stream: { events, failure: (error, completion) => [errorOf(error, completion)], lines: namedLines },
};

export const anthropicMessages: Endpoint = (body: Body) => ({ asked: read(body), format });
