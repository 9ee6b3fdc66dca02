import type {
  BetaMessage,
  BetaThinkingDelta,
  BetaUsage,
  BetaRawMessageDeltaEvent,
} from "@anthropic-ai/sdk/resources/beta/messages";
import type * as Stable from "@anthropic-ai/sdk/resources/messages";
import type {
  ContentBlock,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  StopReason,
  TextCitation,
} from "@anthropic-ai/sdk/resources/messages";
import type { ErrorResponse } from "@anthropic-ai/sdk/resources/shared";
import { chunksOf, type Completion, type Piece } from "../completion.js";
import { Chunk, type Events } from "../delivery.js";
import { messageOf } from "../errors.js";
import type { AiProviderError } from "../reply.js";
import { parsed } from "./conversation.js";
import { type Format, namedLines, typeOf } from "./format.js";

// One endpoint serves the client's `messages` and its `beta.messages`, so a reply is complete for both.
type Usage = Stable.Usage & BetaUsage;
type Message = Stable.Message & Omit<BetaMessage, "content"> & { usage: Usage };
type Event = RawMessageStreamEvent | BetaRawMessageDeltaEvent | ErrorResponse | { type: "ping" };

const STOP_REASONS: Record<Completion["finishReason"], StopReason> = {
  stop: "end_turn",
  length: "max_tokens",
  "content-filter": "refusal",
  "tool-calls": "tool_use",
  error: "end_turn",
  other: "pause_turn",
};
const REFUSAL = {
  type: "refusal",
  category: null,
  explanation: null,
  fallback_credit_token: null,
  fallback_has_prefill_claim: null,
  recommended_model: null,
  resumption: null,
} as const;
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
  fallback_credit: null,
  iterations: null,
});

/** Never null, which the vendor's types allow and the AI SDK's provider refuses. */
const citationsOf = ({ reply: { sources = [] }, id }: Completion, cited_text: string): TextCitation[] =>
  sources.map(({ url, title = url }) => ({
    type: "web_search_result_location",
    url,
    title,
    cited_text,
    encrypted_index: id,
  }));

/** A piece as a block, whole or as it is before its first chunk. */
function blockOf(completion: Completion, piece: Piece, isWhole: boolean): ContentBlock {
  const text = isWhole ? piece.text : "";
  if (piece.type === "text")
    return { type: "text", text, citations: isWhole ? citationsOf(completion, text) : [] };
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
    stop_details: stop_reason === "refusal" ? REFUSAL : null,
    container: null,
    diagnostics: null,
    context_management: null,
    usage: usageOf(completion),
  };
}

function deltaOf({ type }: Piece, chunk: string): RawContentBlockDelta | BetaThinkingDelta {
  if (type === "text") return { type: "text_delta", text: chunk };
  return type === "reasoning"
    ? { type: "thinking_delta", thinking: chunk, estimated_tokens: null }
    : { type: "input_json_delta", partial_json: chunk };
}

function* events(completion: Completion, message: Message): Events<Event> {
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
      for (const citation of citationsOf(completion, piece.text))
        yield event({ type: "citations_delta", citation });
    for (const chunk of chunksOf(piece)) yield new Chunk(event(deltaOf(piece, chunk)));
    if (piece.type === "reasoning") yield event({ type: "signature_delta", signature: completion.id });
    yield { type: "content_block_stop", index };
  }
  yield {
    type: "message_delta",
    context_management: null,
    delta: { stop_reason, stop_details, stop_sequence: null, container: null },
    usage,
  };
  yield { type: "message_stop" };
}

/** `store` is given each message. */
export function createAnthropicFormat(store: (message: Message) => void): Format<Event> {
  function stored(completion: Completion): Message {
    const message = whole(completion);
    store(message);
    return message;
  }
  return {
    idHeader: "request-id",
    whole: stored,
    error: errorOf,
    stream: {
      events: (completion) => events(completion, stored(completion)),
      failure: (error, completion) => [errorOf(error, completion)],
      lines: namedLines,
    },
  };
}
