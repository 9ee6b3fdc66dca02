import { isDeepStrictEqual } from "node:util";
import { clip, isSecretName, type Redactor, show } from "../engine/index.js";
import { Frozen } from "./freeze.js";
import type { Run } from "./run.js";

/** Where two frozen values differ, and what each has there. */
export interface Place {
  readonly sides: readonly [unknown, unknown];
  readonly key?: string;
  readonly parent?: Place;
}

const ABSENT = Symbol("absent");

const memberOf = ({ members }: Frozen, key: string): unknown =>
  members.has(key) ? members.get(key) : ABSENT;

/** Each place at which two frozen values differ, in order. */
export function* differences(left: unknown, right: unknown): Generator<Place> {
  const seen = new Map<Frozen, Set<Frozen>>();
  const stack: Place[] = [{ sides: [left, right] }];
  for (let place = stack.pop(); place; place = stack.pop()) {
    const [a, b] = place.sides;
    if (!(a instanceof Frozen && b instanceof Frozen)) {
      if (!isDeepStrictEqual(a, b)) yield place;
    } else if (a.kind !== b.kind) yield place;
    else if (!seen.get(a)?.has(b)) {
      seen.set(a, (seen.get(a) ?? new Set<Frozen>()).add(b));
      for (const key of [...new Set([...a.members.keys(), ...b.members.keys()])].toReversed())
        stack.push({ sides: [memberOf(a, key), memberOf(b, key)], key, parent: place });
    }
  }
}

/** The first place at which two frozen values differ, other than those that `isExcused`. */
export function firstDifference(
  left: unknown,
  right: unknown,
  isExcused?: (place: Place) => boolean,
): Place | undefined {
  for (const place of differences(left, right)) if (!isExcused?.(place)) return place;
  return undefined;
}

/** The path to a place. */
export function keysOf(place: Place): string[] {
  const keys: string[] = [];
  for (let at = place; at.parent; at = at.parent) keys.push(at.key!);
  return keys.toReversed();
}

/** Long texts are shown from a little before the place where they part. Masking comes first, as a cut could split a secret. */
function fromParting(sides: readonly unknown[], redactor: readonly Redactor[]): readonly unknown[] {
  if (!sides.every((side) => typeof side === "string")) return sides;
  const [a, b] = sides.map((side, at) => redactor[at]!.mask(side)) as [string, string];
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same < 40 ? [a, b] : [a, b].map((text) => `…${text.slice(same - 20)}`);
}

function showKey(key: string): string {
  if (/^[a-z_$#][\w$()]*$/i.test(key)) return `.${key}`;
  return `[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`;
}

/** A difference in words. `name` starts the path, and each side is masked by the secrets of the run that it came from. */
export function describeDifference(name: string, place: Place, runs: readonly [Run, Run]): string {
  const keys = keysOf(place);
  const redactor = runs.map((run) => run.learnSecrets());
  const secretName = keys.find(isSecretName);
  const [first, second] = fromParting(place.sides, redactor).map((side, at) => {
    const value = side instanceof Frozen ? side.original : side;
    return side === ABSENT
      ? "absent"
      : clip(show(value, redactor[at]!, { name: secretName, depth: 2 }), 140, redactor[at]!);
  });
  return `${name}${clip(keys.map(showKey).join(""), 120, redactor[0]!)} was ${first}, then ${second}`;
}
