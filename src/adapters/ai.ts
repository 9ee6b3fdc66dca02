import { embed, embedMany, generateText, streamText } from "ai";
import type { Ai } from "../ports/ai.js";

/** The AI SDK itself, as a port. Each call names its model, as it does without the port. */
export function createSdkAi(): Ai {
  return { generateText, streamText, embed, embedMany };
}
