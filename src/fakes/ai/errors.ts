import type { APICallError, RetryError } from "ai";
import { httpErrors } from "../http/errors.js";
import { lazy } from "../load.js";
import { timeoutError } from "../node-errors.js";
import type { AiProviderError } from "./reply.js";
import { isVersion6, sdk } from "./sdk.js";

const URL = "https://ai.invalid/v1/chat/completions";
const loadHttp = lazy<typeof import("node:http")>("node:http");

/** What a provider says went wrong. */
export const messageOf = ({ status, message }: AiProviderError): string =>
  message ?? loadHttp().STATUS_CODES[status] ?? "Provider Error";

/** An error of a provider that the fake stands in for, in a response's body or in the middle of a stream. */
export function errorDetails(error: AiProviderError): object {
  return {
    message: messageOf(error),
    code: error.code ?? error.status,
    ...(error.type && { type: error.type }),
  };
}

/** The SDK's error for a response with a failing status. */
export function statusError(error: AiProviderError, requestBodyValues: unknown = {}): APICallError {
  const data = { error: errorDetails(error) };
  const headers = Object.entries(error.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  return new (sdk().APICallError)({
    message: messageOf(error),
    url: URL,
    requestBodyValues,
    statusCode: error.status,
    responseHeaders: { "content-type": "application/json", ...Object.fromEntries(headers) },
    responseBody: JSON.stringify(data),
    data,
  });
}

/** The SDK's error for a connection that closed before the response began, or in the middle of it. */
export function disconnectError(hadBegun: boolean, requestBodyValues: unknown = {}): APICallError {
  const closed = httpErrors.dropped().cause as Error;
  const details = hadBegun
    ? {
        message: "Failed to process successful response",
        cause: httpErrors.cutShort(),
        statusCode: 200,
        responseHeaders: { "content-type": "application/json" },
      }
    : { message: `Cannot connect to API: ${closed.message}`, cause: closed };
  return new (sdk().APICallError)({ ...details, url: URL, requestBodyValues, isRetryable: true });
}

/**
 * The failures of a provider's model, complete, for `journal.on(ai.generateText).rejects(…)`.
 * A model named by a string fails with the gateway's classes instead. To get those, or to have the
 * SDK meet a failure and retry it, script it: `ai.reply({ error: { status } })`.
 */
export const aiErrors = {
  /** The provider answered with this status. */
  status: (status: number, details?: Omit<AiProviderError, "status">): APICallError =>
    statusError({ ...details, status }),
  /** 429. */
  rateLimited: (): APICallError => statusError({ status: 429 }),
  /** 401: the API key was refused. */
  unauthorized: (): APICallError => statusError({ status: 401 }),
  /** 500. */
  serverError: (): APICallError => statusError({ status: 500 }),
  /** The connection closed before the provider answered. */
  disconnected: (): APICallError => disconnectError(false),
  /** What a call ends in when three attempts have each met `error`. By default, a 429. */
  retriesExhausted: (error: Error = statusError({ status: 429 })): RetryError =>
    new (sdk().RetryError)({
      message: `Failed after 3 attempts. Last error: ${isVersion6() ? error.message : String(error)}`,
      reason: "maxRetriesExceeded",
      errors: [error, error, error],
    }),
  /** The call's `timeout` passed. */
  timeout: (): DOMException => timeoutError(),
} as const;
