import type { generateText, streamText } from "ai";

/**
 * Language models, through the AI SDK's own two functions, so tool and output types are inferred as
 * usual. It needs the `ai` package, version 6 or 7.
 */
export interface Ai {
  /** Asks a model, runs its tools, and gives the whole result. */
  readonly generateText: typeof generateText;
  /** Asks a model, runs its tools, and gives the result as it arrives. */
  readonly streamText: typeof streamText;
}
