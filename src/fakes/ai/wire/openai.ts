/** What OpenAI's endpoints share. */
import type { ErrorObject } from "openai/resources/shared";
import { messageOf } from "../errors.js";
import type { AiProviderError } from "../reply.js";
import { type AiSettings, type AiTool, defined } from "../request.js";
import { type Format, typeOf } from "./format.js";

const ERROR_TYPES = { 400: "invalid_request_error", 429: "requests", 500: "server_error" };
const ERROR_CODES: Record<number, string> = {
  401: "invalid_api_key",
  404: "model_not_found",
  429: "rate_limit_exceeded",
};

export const errorObjectOf = (error: AiProviderError): ErrorObject => ({
  message: messageOf(error),
  type: typeOf(error, ERROR_TYPES),
  param: null,
  code: error.code ?? ERROR_CODES[error.status] ?? null,
});

export const OPENAI: Pick<Format, "idHeader" | "error"> = {
  idHeader: "x-request-id",
  error: (error) => ({ error: errorObjectOf(error) }),
};

export const toolOf = ({
  name,
  description,
  parameters,
}: {
  name: string;
  description?: string | null;
  parameters?: unknown;
}): AiTool => defined({ name, description: description ?? undefined, inputSchema: parameters });

/** `choice` is `auto`, `none` or `required`, or names a tool. */
export function toolChoiceOf(
  choice: string | { type: string; name?: string } | undefined,
): AiSettings["toolChoice"] {
  if (typeof choice === "object") return { type: "tool", toolName: choice.name ?? choice.type };
  return choice === undefined || choice === "auto" ? undefined : { type: choice };
}

export function responseFormatOf(
  format: { type: string; name?: string; schema?: unknown } | undefined,
): AiSettings["responseFormat"] {
  return format?.type.startsWith("json")
    ? defined({ type: "json", schema: format.schema, name: format.name })
    : undefined;
}
