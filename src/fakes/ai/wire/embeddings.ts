import type { CreateEmbeddingResponse, EmbeddingCreateParams } from "openai/resources/embeddings";
import type { Completion } from "../completion.js";
import { askedToEmbed } from "../request.js";
import { demand, settingsOf } from "./conversation.js";
import type { Endpoint } from "./format.js";
import { OPENAI } from "./openai.js";

/** The vendor's types give only the decoded form. Its client asks for base64, and decodes that itself. */
const toBase64 = (vector: number[]): number[] =>
  Buffer.from(Float32Array.from(vector).buffer).toString("base64") as never;

export const openAiEmbeddings: Endpoint = (body: EmbeddingCreateParams) => {
  const { model, input, dimensions, encoding_format: encoding, ...others } = body;
  demand({ model, input });
  // A text may come as a list of tokens.
  const values =
    typeof input === "string" || typeof input[0] === "number" ? [String(input)] : input.map(String);
  const asked = askedToEmbed({ provider: "openai.embedding", modelId: model }, { values });
  const whole = ({ vectors, usage }: Completion): CreateEmbeddingResponse => ({
    object: "list",
    model,
    data: vectors.map((vector, index) => ({
      object: "embedding",
      index,
      embedding: encoding === "base64" ? toBase64(vector) : vector,
    })),
    usage: { prompt_tokens: usage.input, total_tokens: usage.input },
  });
  return {
    asked: { ...asked, settings: settingsOf({ dimensions }, "openai", others) },
    format: { ...OPENAI, whole },
  };
};
