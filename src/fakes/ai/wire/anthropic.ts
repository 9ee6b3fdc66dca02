import type { MessageCreateParams as BetaParams } from "@anthropic-ai/sdk/resources/beta/messages";
import type {
  ContentBlockParam,
  JSONOutputFormat,
  MessageCreateParams,
  ToolChoice,
} from "@anthropic-ai/sdk/resources/messages";
import {
  type AiMessage,
  type AiMessagePart,
  type AiSettings,
  type AiTool,
  type Asked,
  askedOf,
  defined,
} from "../request.js";
import { createAnthropicFormat } from "./anthropic-format.js";
import { Conversation, demand, demandPairs, filePart, settingsOf, textPart } from "./conversation.js";
import type { Endpoint } from "./format.js";

/** `output_format` is the beta's name for `output_config.format`. */
type Body = MessageCreateParams & { output_format?: JSONOutputFormat };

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

/** In a thread, which the client's tool runner uses, the server keeps the conversation and a request has only the new turn. */
export function createAnthropicMessages(): Endpoint {
  const threads = new Map<string, Pick<Body, "system" | "tools" | "messages">>();

  return ({ thread, ...given }: Body & Pick<BetaParams, "thread">, url) => {
    const earlier = thread?.type === "continue" ? threads.get(thread.previous_message_id) : undefined;
    const body = earlier
      ? { ...earlier, ...given, messages: [...earlier.messages, ...given.messages] }
      : given;
    const { system, tools, messages } = body;
    const asked = read(body);
    // A thread may have begun before the test.
    if (!thread) demandPairs(asked.messages, url);
    return {
      asked,
      format: createAnthropicFormat(({ id, role, content }) => {
        if (thread) threads.set(id, { system, tools, messages: [...messages, { role, content }] });
      }),
    };
  };
}
