import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Fields, isObject, kindOf } from "../engine/index.js";
import { READERS } from "./schema-libraries.js";

/** The way to a part of a value. */
export type Path = readonly (string | number)[];

/** An object in a row, and what its schema says of its keys. */
export interface Described {
  readonly path: Path;
  readonly value: Fields;
  /** The keys that the schema declares. Undefined if it takes any. */
  readonly columns: readonly string[] | undefined;
  /** Whether any other key would go unused without a word. */
  readonly ignoresOthers: boolean;
}

/** Each object in `row` that a part of `schema` can be seen to describe. */
export function* describedParts(schema: StandardSchemaV1, row: unknown): Generator<Described> {
  const read = READERS.get(schema["~standard"].vendor);

  /** `above` holds the objects on the way to `value`, so that a cycle ends. */
  function* walk(part: unknown, value: unknown, path: Path, above: readonly object[]): Generator<Described> {
    if (!part || !isObject(value) || above.includes(value)) return;
    const reading = read!(part as never, value);
    if (!("memberAt" in reading)) {
      for (const side of reading) {
        // What one side of an intersection ignores, the other may use.
        for (const found of walk(side, value, path, above))
          yield reading.length > 1 ? { ...found, ignoresOthers: false } : found;
      }
      return;
    }
    const { columns, ignoresOthers = false } = reading;
    const isFields = kindOf(value) === "Object";
    if (isFields) yield { path, value: value as Fields, columns, ignoresOthers };
    const inner = [...above, value];
    for (const key of Array.isArray(value) ? value.keys() : isFields ? Object.keys(value) : [])
      yield* walk(reading.memberAt(key), (value as Fields)[key], [...path, key], inner);
  }

  if (read) yield* walk(schema, row, [], []);
}
