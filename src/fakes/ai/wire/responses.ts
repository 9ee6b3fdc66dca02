import type {
  ResponseCreateParams,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputMessage,
} from "openai/resources/responses/responses";
import { type AiMessage, type AiMessagePart, askedOf } from "../request.js";
import { Conversation, demand, filePart, parsed, refuse, settingsOf, textPart } from "./conversation.js";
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

/** The Responses API keeps what it has said, so that a later request can refer to it by id. */
export function createOpenAiResponses(): Endpoint {
  const histories = new Map<string, readonly ResponseInputItem[]>();
  const stored = new Map<string, ResponseInputItem>();

  return (body: ResponseCreateParams) => {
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
      ...(histories.get(previous ?? "") ?? []),
      ...given.map((item) => (item.type === "item_reference" && stored.get(item.id)) || item),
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
    return {
      asked,
      format: createResponsesFormat(body, (id, output) => {
        histories.set(id, [...items, ...output]);
        for (const item of output) stored.set(item.id!, item);
      }),
    };
  };
}
