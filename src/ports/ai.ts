import type { embed, embedMany, generateText, streamText } from "ai";

/**
 * Models, through the AI SDK's own functions, so tool and output types are inferred as
 * usual. It needs the `ai` package, version 6 or 7.
 */
export interface Ai {
  /** Asks a model, runs its tools, and gives the whole result. */
  readonly generateText: typeof generateText;
  /** Asks a model, runs its tools, and gives the result as it arrives. */
  readonly streamText: typeof streamText;
  /** Gives the vector of one text. */
  readonly embed: typeof embed;
  /** Gives the vectors of many texts, in as many requests as the model needs. */
  readonly embedMany: typeof embedMany;
}
