import type {
  ResponseCreateParams,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputMessage,
} from "openai/resources/responses/responses";
import { type AiMessage, type AiMessagePart, askedOf } from "../request.js";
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
import type { Endpoint } from "./format.js";
import { responseFormatOf, toolChoiceOf, toolOf } from "./openai.js";
import { createResponsesFormat } from "./responses-format.js";

type Content = ResponseInputContent | ResponseOutputMessage["content"][number];

function partOf(part: Content): AiMessagePart {
  if (part.type === "input_image") return filePart(part.image_url ?? part.file_id ?? "", "image/*");
  if (part.type === "input_file")
    return filePart(part.file_data ?? part.file_url ?? part.file_id ?? "", "application/pdf", part.filename);
  return textPart(part.type === "refusal" ? part.refusal : part.text);
}

const partsOf = (content: string | readonly unknown[]): AiMessagePart[] =>
  typeof content === "string" ? [textPart(content)] : (content as Content[]).map(partOf);

function messagesOf(
  instructions: string | null | undefined,
  items: readonly ResponseInputItem[],
): AiMessage[] {
  const conversation = new Conversation();
  if (instructions) conversation.add("system", [textPart(instructions)]);
  for (const item of items) {
    if (item.type === "function_call")
      conversation.extend("assistant", [
        conversation.toolCall(item.call_id, item.name, parsed(item.arguments)),
      ]);
    else if (item.type === "function_call_output")
      conversation.addToolResult(item.call_id, partsOf(item.output));
    else if (item.type === "reasoning")
      conversation.extend(
        "assistant",
        item.summary.map(({ text }) => ({ type: "reasoning", text })),
      );
    else if (!("content" in item && "role" in item)) continue;
    else if (item.role === "assistant") conversation.extend("assistant", partsOf(item.content));
    else conversation.add(item.role, partsOf(item.content));
  }
  return conversation.messages;
}

/** A reference may leave out its type, as a message may. */
const isReference = (item: ResponseInputItem): item is ResponseInputItem.ItemReference =>
  item.type ? item.type === "item_reference" : !("role" in item);

/** Whether it stands for items that the fake cannot read. */
const hidesItems = (item: ResponseInputItem): boolean => isReference(item) || item.type === "compaction";

/** The Responses API keeps what it has said, so that a later request can refer to it by id. */
export function createOpenAiResponses(): Endpoint {
  /** What the id of each response and item stands for, or null if it was not to be stored. */
  const stored = new Map<string, readonly ResponseInputItem[] | null>();

  /** An id from before the test stays a reference. */
  function recall(id: string): readonly ResponseInputItem[] {
    const items = stored.get(id);
    if (items === null) throw new Error(`it refers to ${id}, which was made with "store": false.`);
    return items ?? [{ type: "item_reference", id }];
  }

  return (body: ResponseCreateParams, url) => {
    const {
      model = "",
      input,
      instructions,
      tools = [],
      stream,
      stream_options: _,
      previous_response_id: previous,
      ...rest
    } = body;
    const {
      temperature,
      max_output_tokens,
      top_p,
      tool_choice,
      text: { format, ...text } = {},
      ...others
    } = rest;
    demand({ "model or prompt": body.model ?? body.prompt, "input or prompt": input ?? body.prompt });
    refuse({ background: body.background, conversation: body.conversation });
    const given: ResponseInputItem[] =
      typeof input === "string" ? [{ role: "user", content: input }] : (input ?? []);
    const items = [
      ...(previous ? recall(previous) : []),
      ...given.flatMap((item) => (isReference(item) ? recall(item.id) : [item])),
    ];
    const common = {
      temperature,
      maxOutputTokens: max_output_tokens,
      topP: top_p,
      toolChoice: toolChoiceOf(tool_choice ?? undefined),
      responseFormat: responseFormatOf(format),
    };
    const asked = askedOf({ provider: "openai.responses", modelId: model }, messagesOf(instructions, items), {
      tools: tools.map((tool) => toolOf("name" in tool ? tool : { name: tool.type })),
      settings: settingsOf(common, "openai", { ...others, ...(Object.keys(text).length > 0 && { text }) }),
      stream: stream === true,
    });
    // The result of an async tool may come later.
    const isAsync = tools.some((tool) => "async" in tool && tool.async);
    if (!isAsync && !items.some(hidesItems)) demandPairs(asked.messages, url);
    const isStored = body.store !== false;
    return {
      asked,
      format: createResponsesFormat(body, (id, output) => {
        stored.set(id, isStored ? [...items, ...output] : null);
        for (const item of output) stored.set(item.id!, isStored ? [item] : null);
      }),
    };
  };
}
