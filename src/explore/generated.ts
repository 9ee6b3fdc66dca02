import { differences, firstDifference, type Place } from "./difference.js";

/** A value as text, if it is one that a database could make. */
function textOf(value: unknown): string | undefined {
  if (value instanceof Date) return `${value.getTime()} ${value.toJSON()}`;
  return ["string", "number", "bigint"].includes(typeof value) ? String(value) : undefined;
}

const pairOf = (a: unknown, b: unknown): string => JSON.stringify([a, b]);

/** The two sides of a place as a whole, and then each pair of words in which they differ. */
function pairsAt({ sides }: Place): string[] {
  const [a, b] = sides.map(textOf);
  if (a === undefined || b === undefined) return [];
  const [left, right] = [a.split(/([^a-z\d]+)/i), b.split(/([^a-z\d]+)/i)];
  const words = left.length === right.length ? left : [];
  return [pairOf(a, b), ...words.flatMap((word, at) => (word === right[at] ? [] : pairOf(word, right[at])))];
}

/**
 * The values that a real client made, such as ids and timestamps: each as one run got it, paired with what
 * the other got. They may then differ wherever the code passes them on, also inside a text.
 */
export class GeneratedValues {
  readonly #pairs = new Set<string>();

  /** Takes in the frozen answers to the same real call. */
  learn(first: unknown, second: unknown): void {
    for (const place of differences(first, second)) for (const pair of pairsAt(place)) this.#pairs.add(pair);
  }

  /** The first difference between two frozen values that is not made of generated values. */
  unexplained(first: unknown, second: unknown, isExcused?: (place: Place) => boolean): Place | undefined {
    return firstDifference(first, second, (place) => {
      if (isExcused?.(place)) return true;
      const [whole, ...words] = pairsAt(place).map((pair) => this.#pairs.has(pair));
      return whole || (words.length > 0 && words.every(Boolean));
    });
  }
}
