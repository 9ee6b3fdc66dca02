import type {
  ChatCompletion,
  ChatCompletionChunk,
  ChatCompletionContentPart,
  ChatCompletionContentPartRefusal,
  ChatCompletionCreateParams,
  ChatCompletionMessage,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { chunksOf, type Completion } from "../completion.js";
import { Chunk, type Events } from "../delivery.js";
import { isAiHost } from "../hosts.js";
import { type AiMessage, type AiMessagePart, askedOf, type Asked } from "../request.js";
import {
  Conversation,
  demand,
  demandPairs,
  filePart,
  parsed,
  refuse,
  settingsOf,
  textPart,
} from "./conversation.js";
import { dataLine, type Endpoint, type Format } from "./format.js";
import { errorObjectOf, OPENAI, responseFormatOf, toolChoiceOf, toolOf } from "./openai.js";

/** Compatible providers send this. OpenAI itself only counts the tokens. */
type Reasoning = { reasoning_content?: string | undefined };
type Delta = ChatCompletionChunk.Choice.Delta & Reasoning & Pick<ChatCompletionMessage, "annotations">;
type Event = ChatCompletionChunk | { error: object } | "[DONE]";

function partOf(part: ChatCompletionContentPart | ChatCompletionContentPartRefusal): AiMessagePart {
  if (part.type === "text") return textPart(part.text);
  if (part.type === "refusal") return textPart(part.refusal);
  if (part.type === "image_url") return filePart(part.image_url.url, "image/*");
  if (part.type === "input_audio") return filePart(part.input_audio.data, `audio/${part.input_audio.format}`);
  if (part.type !== "file") return part;
  return filePart(part.file.file_data ?? part.file.file_id ?? "", "application/pdf", part.file.filename);
}

function messagesOf(messages: readonly ChatCompletionMessageParam[]): AiMessage[] {
  const conversation = new Conversation();
  for (const message of messages) {
    const { content } = message;
    const parts = typeof content === "string" ? [textPart(content)] : (content ?? []).map(partOf);
    if (message.role === "tool") conversation.addToolResult(message.tool_call_id, parts);
    else if (message.role === "function") conversation.addToolResult(message.name, parts);
    else if (message.role === "assistant") {
      const calls = (message.tool_calls ?? []).map((call) =>
        call.type === "custom"
          ? conversation.toolCall(call.id, call.custom.name, call.custom.input)
          : conversation.toolCall(call.id, call.function.name, parsed(call.function.arguments)),
      );
      conversation.add("assistant", [...(content ? parts : []), ...calls]);
    } else conversation.add(message.role, parts);
  }
  return conversation.messages;
}

function read(body: ChatCompletionCreateParams): Asked {
  const {
    model,
    messages,
    tools = [],
    stream,
    stream_options: _,
    tool_choice: choice,
    response_format: format,
    ...rest
  } = body;
  const {
    temperature,
    max_completion_tokens,
    max_tokens,
    top_p,
    presence_penalty,
    frequency_penalty,
    stop,
    seed,
    reasoning_effort,
    ...others
  } = rest;
  demand({ model, messages: messages?.[0] });
  refuse({ functions: body.functions, audio: body.audio });
  const common = {
    temperature,
    maxOutputTokens: max_completion_tokens ?? max_tokens,
    topP: top_p,
    presencePenalty: presence_penalty,
    frequencyPenalty: frequency_penalty,
    stopSequences: typeof stop === "string" ? [stop] : stop,
    seed,
    reasoning: reasoning_effort,
    toolChoice: toolChoiceOf(
      typeof choice === "object" && choice?.type === "function"
        ? { ...choice, ...choice.function }
        : (choice ?? undefined),
    ),
    responseFormat: responseFormatOf(
      format?.type === "json_schema" ? { ...format, ...format.json_schema } : format,
    ),
  };
  return askedOf({ provider: "openai.chat", modelId: model }, messagesOf(messages), {
    tools: (tools ?? []).map((tool) => toolOf(tool.type === "custom" ? tool.custom : tool.function)),
    settings: settingsOf(common, "openai", others),
    stream: stream === true,
  });
}

const FINISH_REASONS = {
  length: "length",
  "content-filter": "content_filter",
  "tool-calls": "tool_calls",
  stop: "stop",
  error: "stop",
  other: "stop",
} as const;

const usageOf = ({ usage }: Completion): CompletionUsage => ({
  prompt_tokens: usage.input,
  completion_tokens: usage.output,
  total_tokens: usage.input + usage.output,
  prompt_tokens_details: {
    cached_tokens: usage.cacheRead,
    cache_write_tokens: usage.cacheWrite,
    audio_tokens: 0,
  },
  completion_tokens_details: {
    reasoning_tokens: usage.reasoning,
    audio_tokens: 0,
    accepted_prediction_tokens: 0,
    rejected_prediction_tokens: 0,
  },
});

const annotationsOf = (completion: Completion): ChatCompletionMessage.Annotation[] =>
  (completion.reply.sources ?? []).map(({ url, title = url }) => ({
    type: "url_citation",
    url_citation: { url, title, start_index: 0, end_index: completion.said("text")?.length ?? 0 },
  }));

const headOf = ({
  id,
  created,
  request,
}: Completion): Pick<ChatCompletion, "id" | "created" | "model" | "service_tier"> => ({
  id: `chatcmpl-${id}`,
  created,
  model: request.modelId,
  service_tier: "default",
});

function createFormat(body: ChatCompletionCreateParams, showsReasoning: boolean): Format<Event> {
  const indexes = Array.from({ length: body.n ?? 1 }, (_, index) => index);
  const hasUsage = body.stream_options?.include_usage === true;

  function whole(completion: Completion): ChatCompletion {
    const calls = completion.pieces.filter(({ type }) => type === "tool-call");
    const message: ChatCompletionMessage & Reasoning = {
      role: "assistant",
      content: completion.said("text") ?? (calls.length > 0 ? null : ""),
      reasoning_content: showsReasoning ? completion.said("reasoning") : undefined,
      refusal: null,
      annotations: annotationsOf(completion),
    };
    if (calls.length > 0)
      message.tool_calls = calls.map(({ callId, toolName, text }) => ({
        id: callId,
        type: "function",
        function: { name: toolName, arguments: text },
      }));
    const finish_reason = FINISH_REASONS[completion.finishReason];
    const choices = indexes.map((index) => ({ index, message, logprobs: null, finish_reason }));
    return { ...headOf(completion), object: "chat.completion", choices, usage: usageOf(completion) };
  }

  function* events(completion: Completion): Events<Event> {
    const head = { ...headOf(completion), object: "chat.completion.chunk" as const };
    const event = (
      delta: Delta,
      finish_reason: ChatCompletionChunk.Choice["finish_reason"] = null,
    ): Event => ({
      ...head,
      choices: indexes.map((index) => ({ index, delta, logprobs: null, finish_reason })),
      ...(hasUsage && { usage: null }),
    });
    const isOnlyCalls = !completion.said("text") && completion.pieces.at(-1)?.type === "tool-call";
    yield event({ role: "assistant", content: isOnlyCalls ? null : "", refusal: null });
    let index = -1;
    for (const piece of completion.pieces) {
      if (piece.type === "tool-call")
        yield event({
          tool_calls: [
            {
              index: ++index,
              id: piece.callId,
              type: "function",
              function: { name: piece.toolName, arguments: "" },
            },
          ],
        });
      for (const chunk of chunksOf(piece)) {
        if (piece.type === "tool-call")
          yield new Chunk(event({ tool_calls: [{ index, function: { arguments: chunk } }] }));
        else if (piece.type === "text") yield new Chunk(event({ content: chunk }));
        else yield new Chunk(event(showsReasoning ? { reasoning_content: chunk } : {}));
      }
    }
    if (completion.reply.sources?.length) yield event({ annotations: annotationsOf(completion) });
    yield event({}, FINISH_REASONS[completion.finishReason]);
    if (hasUsage) yield { ...head, choices: [], usage: usageOf(completion) };
    yield "[DONE]";
  }

  return {
    ...OPENAI,
    whole,
    stream: {
      events,
      failure: (error) => [{ error: errorObjectOf(error) }],
      lines: (event) => (event === "[DONE]" ? "data: [DONE]" : dataLine(event)),
    },
  };
}

export const openAiChat: Endpoint = (body: ChatCompletionCreateParams, url) => {
  const asked = read(body);
  // The older `function` messages have no ids to pair.
  if (body.messages.every(({ role }) => role !== "function")) demandPairs(asked.messages, url);
  return { asked, format: createFormat(body, !(isAiHost(url) && url.hostname.endsWith("openai.com"))) };
};
