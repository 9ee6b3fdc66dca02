import { isAiHost } from "../hosts.js";
import { type AiMessage, type AiMessagePart, type AiSettings, defined, textOf } from "../request.js";

type Role = AiMessage["role"];

/** JSON as its value, and any other text as it is. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const textPart = (text: string): AiMessagePart => ({ type: "text", text });

/** A file from its URL, its id, or a `data:` URL, which gives its type and its base64. */
export function filePart(source: string, mediaType: string, filename?: string): AiMessagePart {
  const [head, type] = /^data:([^;,]+);base64,/.exec(source) ?? [""];
  return defined({ type: "file", mediaType: type ?? mediaType, filename, data: source.slice(head.length) });
}

/** Throws unless the fields that the provider requires are there. */
export function demand(fields: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(fields))
    if (value == null) throw new Error(`its body has no "${name}".`);
}

/** Throws for a field that asks for something that the fake does not model. */
export function refuse(fields: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(fields))
    if (value) throw new Error(`"${name}" is not modelled.`);
}

/** Throws for a tool call with no result, or a result with no call. OpenAI and Anthropic refuse both; compatible hosts may not. */
export function demandPairs(messages: readonly AiMessage[], url: URL): void {
  if (!isAiHost(url)) return;
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const idsOf = (type: string): Set<unknown> =>
    new Set(parts.flatMap((part) => (part.type === type && "toolCallId" in part ? [part.toolCallId] : [])));
  const [calls, results] = [idsOf("tool-call"), idsOf("tool-result")];
  for (const id of results)
    if (!calls.has(id))
      throw new Error(
        `the tool result for ${JSON.stringify(id)} has no call, which the provider refuses. Send the model's message with that call before it.`,
      );
  for (const id of calls)
    if (!results.has(id))
      throw new Error(
        `the tool call ${JSON.stringify(id)} has no result, which the provider refuses. Send a result for each call.`,
      );
}

/** The settings that were given. The body's fields that have no common name are the provider's options. */
export function settingsOf(
  common: { [Name in keyof AiSettings]: AiSettings[Name] | null },
  provider: string,
  others: object,
): AiSettings {
  const given = Object.entries(common).filter(([, value]) => value != null);
  const hasOthers = Object.keys(others).length > 0;
  return {
    ...Object.fromEntries(given),
    ...(hasOthers && { providerOptions: { [provider]: { ...others } } }),
  };
}

/** Gathers a wire's messages into the form of `ai.requests`. */
export class Conversation {
  readonly #messages: { readonly role: Role; readonly parts: AiMessagePart[] }[] = [];
  readonly #toolNames = new Map<string, string>();

  get messages(): AiMessage[] {
    return this.#messages.map(({ role, parts }) => {
      const isPlain = role === "system" || (parts.length === 1 && parts[0]!.type === "text");
      return { role, content: isPlain ? textOf(parts) : parts };
    });
  }

  /** Adds a message. */
  add(role: Role | "developer", parts: AiMessagePart[]): void {
    this.#messages.push({ role: role === "developer" ? "system" : role, parts });
  }

  /** Adds to the last message if it has this role, for a wire that sends one message in several items. */
  extend(role: Role, parts: AiMessagePart[]): void {
    const last = this.#messages.at(-1);
    if (last?.role === role) last.parts.push(...parts);
    else this.add(role, parts);
  }

  toolCall(toolCallId: string, toolName: string, input: unknown): AiMessagePart {
    this.#toolNames.set(toolCallId, toolName);
    return { type: "tool-call", toolCallId, toolName, input };
  }

  addToolResult(toolCallId: string, parts: AiMessagePart[], isError = false): void {
    const output = parts.every(({ type }) => type === "text")
      ? { type: isError ? "error-text" : "text", value: textOf(parts) }
      : { type: "content", value: parts };
    const toolName = this.#toolNames.get(toolCallId) ?? "";
    this.extend("tool", [{ type: "tool-result", toolCallId, toolName, output }]);
  }
}
