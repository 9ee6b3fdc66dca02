import { firstOf, type List, matches } from "../engine/index.js";

/** How far ahead a list is searched for the item that follows some extra or missing ones. */
const LOOKAHEAD = 1000;
/** Text is masked this far on both sides of an excerpt, so that a secret which straddles a cut is still known. */
const MASKING_MARGIN = 4000;
const BEFORE_DIFFERENCE = 30;

/** Neighbouring items of two lists that stand in the same relation. A "changed" run is one pair. */
export interface Run {
  readonly kind: "same" | "changed" | "missing" | "extra";
  readonly expectedAt: number;
  readonly actualAt: number;
  readonly size: number;
}

/** Lines two lists up, so that one extra or missing item does not make all that follow it look wrong. */
export function* align(expected: List, actual: List): Generator<Run> {
  let [expectedAt, actualAt] = [0, 0];
  const isPair = (expectedStep: number, actualStep: number): boolean =>
    matches(expected.at(expectedAt + expectedStep), actual.at(actualAt + actualStep));

  function next(): [kind: Run["kind"], size: number] {
    const [wanted, found] = [expected.length - expectedAt, actual.length - actualAt];
    if (wanted === 0) return ["extra", found];
    if (found === 0) return ["missing", wanted];
    const shared = Math.min(wanted, found);
    const same = firstOf(shared, (step) => !isPair(step, step)) ?? shared;
    if (same > 0) return ["same", same];
    const isLonger = found > wanted;
    const reach = Math.min(Math.abs(found - wanted), LOOKAHEAD);
    const gap = firstOf(reach + 1, (step) => (isLonger ? isPair(0, step) : isPair(step, 0)));
    return gap === undefined ? ["changed", 1] : [isLonger ? "extra" : "missing", gap];
  }

  while (expectedAt < expected.length || actualAt < actual.length) {
    const [kind, size] = next();
    yield { kind, expectedAt, actualAt, size };
    if (kind !== "extra") expectedAt += size;
    if (kind !== "missing") actualAt += size;
  }
}

/** The first offset at which two texts or byte arrays differ. It halves, so that the comparing is native. */
export function firstDifference<T extends string | Uint8Array>(a: T, b: T): number {
  const part = (whole: T, from: number, to: number): string | Uint8Array =>
    typeof whole === "string" ? whole.slice(from, to) : whole.subarray(from, to);
  let [low, high] = [0, Math.min(a.length, b.length)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (matches(part(a, low, middle), part(b, low, middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The offset of two texts' first difference, and up to `length` masked characters of each from around it. */
export function excerpts(
  expected: string,
  actual: string,
  length: number,
  mask: (text: string) => string,
): { at: number; sides: string[] } {
  const at = firstDifference(expected, actual);
  const [from, to] = [Math.max(at - MASKING_MARGIN, 0), at + MASKING_MARGIN];
  const masked = [mask(expected.slice(from, to)), mask(actual.slice(from, to))] as const;
  const visibleAt = Math.min(firstDifference(...masked), at - from);
  const start = visibleAt < length - BEFORE_DIFFERENCE ? 0 : visibleAt - BEFORE_DIFFERENCE;
  const sides = masked.map(
    (text) =>
      `${from + start > 0 ? "…" : ""}${text.slice(start, start + length)}${text.length > start + length ? "…" : ""}`,
  );
  return { at, sides };
}
