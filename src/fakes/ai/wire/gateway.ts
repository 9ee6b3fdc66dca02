import { messageOf } from "../errors.js";
import type { AiProviderError } from "../reply.js";
import { askedBySdk, askedToEmbed } from "../request.js";
import { embeddedOf, failurePartsOf, generatedOf, partsOf } from "../sdk-format.js";
import type { EmbedOptions, ModelOptions, StreamPart } from "../sdk.js";
import { dataLine, type Endpoint, type Format, typeOf } from "./format.js";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "forbidden",
  404: "model_not_found",
  424: "failed_dependency",
  429: "rate_limit_exceeded",
  500: "internal_server_error",
};

const detailsOf = (error: AiProviderError): object => ({
  message: messageOf(error),
  type: typeOf(error, ERROR_TYPES),
  code: error.code,
});

const error: Format["error"] = (failure) => ({ error: detailsOf(failure) });

export const gatewayLanguage: Format<StreamPart> = {
  whole: generatedOf,
  error,
  stream: {
    events: partsOf,
    failure: (failure, completion) =>
      failurePartsOf(completion, { ...detailsOf(failure), statusCode: failure.status }),
    lines: dataLine,
  },
};

export const gatewayEmbeddings: Format = { whole: embeddedOf, error };

export const gatewayLanguageEndpoint: Endpoint = (options: ModelOptions, _url, headers) => {
  const name = { provider: "gateway", modelId: headers.get("ai-language-model-id") ?? "" };
  const isStream = headers.get("ai-language-model-streaming") === "true";
  return { asked: askedBySdk(name, options, isStream), format: gatewayLanguage };
};

export const gatewayEmbeddingEndpoint: Endpoint = (options: EmbedOptions, _url, headers) => {
  const name = { provider: "gateway", modelId: headers.get("ai-model-id") ?? "" };
  return { asked: askedToEmbed(name, options), format: gatewayEmbeddings };
};
