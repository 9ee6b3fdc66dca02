import { isDeepStrictEqual } from "node:util";
import { isObject, snapshot } from "./snapshot.js";

// Taken now, so that fake timers installed later cannot stop the engine.
const { nextTick } = process;

/**
 * A real async method reads its arguments before its caller goes on; a deferred one reads them a
 * turn later. So an argument that the caller changes in the meantime is swapped for a copy as it was.
 */
export interface LateArguments {
  readonly args: unknown[];
  /** Passes on to the caller's objects the fields that the effect has set on their copies. */
  writeBack(): void;
}

/** Resolves when the caller's microtasks have all run, and before any effect has. Undefined if nothing changed. */
export async function lateArguments(
  given: unknown[],
  recorded: unknown[],
): Promise<LateArguments | undefined> {
  await undefined;
  await new Promise(nextTick);
  if (isDeepStrictEqual(given, recorded)) return undefined;
  // A snapshot leaves out some things, such as an array's named fields, so like is compared with like.
  const args = given.map((arg, at) =>
    isDeepStrictEqual(snapshot(arg), recorded[at]) ? arg : snapshot(recorded[at]),
  );
  return {
    args,
    writeBack: () => args.forEach((copy, at) => copy === given[at] || passOn(copy, recorded[at], given[at])),
  };
}

function passOn(copy: unknown, before: unknown, original: unknown): void {
  if (!isObject(copy) || Array.isArray(copy) || ArrayBuffer.isView(copy)) return;
  for (const [key, value] of Object.entries(copy)) {
    if (!isDeepStrictEqual(value, Reflect.get(before as object, key)))
      Reflect.set(original as object, key, value);
  }
}
