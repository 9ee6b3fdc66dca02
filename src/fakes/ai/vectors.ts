import { type Engine, Seeded } from "../../engine/index.js";
import { badArgument, isRecord } from "../../options/index.js";
import type { AiRequest } from "./request.js";

/** Vectors by their texts, or a function that gives a text's vector. `undefined` leaves a text its default. */
export type AiEmbeddings =
  | Readonly<Record<string, readonly number[]>>
  | ((text: string) => readonly number[] | undefined);

const USUAL_LENGTH = 1536;
const LONGEST = 65_536;
const VECTOR = "a list of finite numbers that is not empty";

const isVector = (value: unknown): value is number[] =>
  Array.isArray(value) && value.length > 0 && Array.from(value).every(Number.isFinite);

/** A unit vector that depends only on the text. Its numbers survive being sent as 32-bit floats. */
function defaultVector(text: string, length: number): number[] {
  const seeded = new Seeded(text, "embedding");
  const vector = Array.from({ length }, () => seeded.uint32() - 2 ** 31 + 0.5);
  const norm = Math.sqrt(vector.reduce((sum, each) => sum + each * each, 0));
  return vector.map((each) => Math.fround(each / norm));
}

/** The length that a request asks for, in the SDK's own option or in a provider's. */
function lengthAsked({ settings }: AiRequest): unknown {
  const own = Object.values(settings.providerOptions ?? {}).map(
    (options) => options["dimensions"] ?? options["outputDimensionality"] ?? options["outputDimension"],
  );
  return settings.dimensions ?? own.find((length) => length != null);
}

/** The vectors of one set of ports. */
export class Vectors {
  readonly #problems: Engine["problems"];
  readonly #table = new Map<string, readonly number[]>();
  #compute: ((text: string) => unknown) | undefined;
  /** The length of the latest scripted vector. Default vectors take it, so that they can be compared with it. */
  #length: number | undefined;

  constructor(problems: Engine["problems"]) {
    this.#problems = problems;
  }

  script(vectors: AiEmbeddings): void {
    if (typeof vectors === "function") return void (this.#compute = vectors);
    if (!isRecord(vectors) || Symbol.iterator in vectors)
      throw badArgument(
        "ai.embeddings takes vectors by their texts, such as { cat: [1, 0] }, or a function.",
      );
    for (const [text, vector] of Object.entries(vectors)) {
      if (!isVector(vector))
        throw badArgument(`ai.embeddings: the vector of ${JSON.stringify(text)} must be ${VECTOR}.`);
      this.#table.set(text, [...vector]);
      this.#length = vector.length;
    }
  }

  /** A vector for each of the request's values. */
  of(request: AiRequest): number[][] {
    const { values = [], modelId } = request;
    const scripted = values.map((text) => this.#table.get(text) ?? this.#ask(text));
    const usual = modelId.endsWith("text-embedding-3-large") ? 2 * USUAL_LENGTH : USUAL_LENGTH;
    const length = Number(this.#length ?? lengthAsked(request) ?? usual);
    if (!Number.isInteger(length) || length < 1 || length > LONGEST)
      throw this.#problems.report(
        "unsupported",
        `The ai port makes vectors of 1 to ${LONGEST} numbers, and was asked for ${length}.`,
      );
    return values.map((text, at) => scripted[at]?.slice() ?? defaultVector(text, length));
  }

  #ask(text: string): readonly number[] | undefined {
    const what = "The function given to ai.embeddings";
    let vector: unknown;
    try {
      vector = this.#compute?.(text);
    } catch (error) {
      throw this.#problems.reportThrown(what, error);
    }
    if (vector === undefined) return undefined;
    if (!isVector(vector))
      throw this.#problems.report("unsupported", `${what} must give ${VECTOR}, or undefined.`);
    this.#length = vector.length;
    return vector;
  }
}
