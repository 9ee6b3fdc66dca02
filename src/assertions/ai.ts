import type { Merge } from "type-fest";
import type { AiRequest, AiTool, FakeAi } from "../fakes/index.js";
import {
  entry,
  hasFields,
  stated,
  type Fields,
  FORM,
  isOpaque,
  portOf,
  tellingForm,
  wantsText,
} from "../engine/index.js";
import { either } from "../options/index.js";
import { A_NUMBER, aList, AN_OBJECT, aText, STATE_PART } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, Misuse, type Verdict } from "./verdict.js";

/** A request to the model in full, in which a tool may be given by its name; or only the text of its prompt. */
export type ExpectedPrompt =
  | Partial<Merge<AiRequest, { readonly tools: readonly (AiTool | string)[] }>>
  | string;

/** A JSON Schema is made by the SDK from the code's own schema, so a test need not repeat it. */
function toolOf({ inputSchema, ...given }: AiTool): Fields {
  const tool = entry(given, { inputSchema });
  return entry(tool, {
    inputSchema,
    [FORM]: (expected: unknown) => {
      if (wantsText(expected)) return given.name;
      return isOpaque(expected) ? tellingForm(expected, [tool, given.name]) : tool;
    },
  });
}

function inFull(request: AiRequest, wanted: Fields): Fields {
  const { system, messages } = request;
  const { responseFormat, ...given } = request.settings;
  const settings = entry(given, { responseFormat });
  const tools = request.tools.map(toolOf);
  // What follows a lone user message is the model's own tool calls and their results.
  const isPromptAll =
    messages.findLastIndex(({ role }) => role === "user") === 0 && typeof messages[0]!.content === "string";
  const forms = request.values ? (["values", "prompt"] as const) : isPromptAll ? (["prompt"] as const) : [];
  const asked =
    [...forms, "messages" as const].find((form) => wanted[form] !== undefined) ?? forms[0] ?? "messages";
  return entry(
    {
      system,
      [asked]: request[asked],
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
  fields: {
    system: aText(),
    prompt: aText(),
    messages: aList(AN_OBJECT),
    tools: aList(either(aText(), AN_OBJECT)),
    settings: AN_OBJECT,
    values: aList(aText()),
    modelId: aText(),
    provider: aText(),
    stream: ["true or false", (value) => typeof value === "boolean" || isOpaque(value)],
    time: A_NUMBER,
  },
  short: aText(),
  objection: ({ prompt, messages, values }) =>
    (prompt ?? messages ?? values) === undefined
      ? `it has no \`prompt\`, \`messages\` or \`values\`. ${STATE_PART}`
      : undefined,
  inShort: ({ prompt }) => prompt,
  inFull: (request, expected) => inFull(request, stated(expected)),
};

export function checkPrompted(subject: unknown, expected: unknown, isNot = false): Verdict {
  const engine = engineBehind(subject, PROMPTS.matcher, "ai");
  const answered = engine.calls.find(
    (call) => call.details.isAnswered && call.owner.port === portOf(subject),
  );
  if (answered) {
    throw new Misuse(
      `toHavePrompted cannot know what ${answered.label} would have asked the model, because journal.on answered in its place. ` +
        "Script the model with ai.reply, or check the call with toHaveBeenCalledWith.",
    );
  }
  return checkRecords(PROMPTS, engine, (subject as FakeAi).requests, expected, isNot);
}
