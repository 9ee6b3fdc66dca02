import type { Merge } from "type-fest";
import type { AiRequest, AiTool, FakeAi } from "../fakes/index.js";
import { entry, hasFields, stated, type Fields, FORM, wantsText } from "../engine/index.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** A request to the model in full, in which a tool may be given by its name; or only the text of its prompt. */
export type ExpectedPrompt =
  | Partial<Merge<AiRequest, { readonly tools: readonly (AiTool | string)[] }>>
  | string;

/** A JSON Schema is made by the SDK from the code's own schema, so a test need not repeat it. */
function toolOf({ inputSchema, ...given }: AiTool): Fields {
  const tool = entry(given, { inputSchema });
  return entry(tool, {
    inputSchema,
    [FORM]: (expected: unknown) => (wantsText(expected) ? given.name : tool),
  });
}

function inFull(request: AiRequest, wanted: Fields): Fields {
  const { system, prompt, messages } = request;
  const { responseFormat, ...given } = request.settings;
  const settings = entry(given, { responseFormat });
  const tools = request.tools.map(toolOf);
  // What follows a lone user message is the model's own tool calls and their results.
  const isPromptAll =
    messages.findLastIndex(({ role }) => role === "user") === 0 && typeof messages[0]!.content === "string";
  return entry(
    {
      system,
      ...(isPromptAll && wanted["messages"] === undefined ? { prompt } : { messages }),
      ...(tools.length > 0 && { tools }),
      ...(hasFields(given) && { settings }),
    },
    { ...request, tools, settings },
  );
}

const PROMPTS: RecordKind<AiRequest> = {
  matcher: "toHavePrompted",
  what: "The prompts",
  example: '[{ system, prompt }] or ["Summarise this"]',
  fields: ["system", "prompt", "messages", "tools", "settings", "modelId", "provider", "stream", "time"],
  isShort: (item) => typeof item === "string",
  view: (request, expected) => (wantsText(expected) ? request.prompt : inFull(request, stated(expected))),
};

export function checkPrompted(subject: unknown, expected: unknown): Verdict {
  const engine = engineBehind(subject, PROMPTS.matcher, "ai");
  return checkRecords(PROMPTS, engine, (subject as FakeAi).requests, expected);
}
