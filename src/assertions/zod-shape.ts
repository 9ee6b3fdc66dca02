import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Fields, isObject, kindOf } from "../engine/index.js";

/** The way to a part of a value. */
export type Path = readonly (string | number)[];

/** A part of a row that a zod object describes. */
export interface Described {
  readonly path: Path;
  readonly value: Fields;
  /** The keys of the object's shape. */
  readonly columns: readonly string[];
  /** Whether parsing removes any other key without a word. */
  readonly strips: boolean;
}

/** What is read of a schema's definition: zod 4's `_zod.def`, or zod 3's `_def`. */
interface Definition {
  readonly type?: unknown;
  readonly typeName?: string;
  readonly shape?: Fields | (() => Fields);
  readonly catchall?: unknown;
  readonly unknownKeys?: string;
  readonly element?: unknown;
  readonly options?: readonly StandardSchemaV1[];
  readonly left?: unknown;
  readonly right?: unknown;
  readonly innerType?: unknown;
  readonly in?: unknown;
  readonly schema?: unknown;
  readonly effect?: { readonly type: string };
  readonly getter?: () => unknown;
}

function definitionOf(schema: unknown): Definition {
  const zod = schema as { _zod?: { def: Definition }; _def?: Definition } | undefined;
  return zod?._zod?.def ?? zod?._def ?? {};
}

function accepts(schema: StandardSchemaV1, value: unknown): boolean {
  const result = schema["~standard"].validate(value);
  return !(result instanceof Promise) && !result.issues;
}

/** The schema that `definition` hands its input to unchanged. */
function innerOf(definition: Definition, value: object): unknown {
  const { innerType, getter, options, effect, schema, typeName } = definition;
  if (options) return options.find((option) => accepts(option, value));
  if (effect) return effect.type === "preprocess" ? undefined : schema;
  return typeName === "ZodBranded" ? definition.type : (innerType ?? definition.in ?? getter?.());
}

function strips({ typeName, unknownKeys, catchall }: Definition): boolean {
  return typeName ? unknownKeys === "strip" && definitionOf(catchall).typeName === "ZodNever" : !catchall;
}

/**
 * Each part of `value` that a zod object in `schema` describes. For another library's schema, none.
 * `above` holds the objects on the way to `value`, so that a cycle ends.
 */
export function* describedParts(
  schema: unknown,
  value: unknown,
  path: Path = [],
  above: readonly object[] = [],
): Generator<Described> {
  if (schema === undefined || !isObject(value) || above.includes(value)) return;
  const definition = definitionOf(schema);
  const element = definition.typeName === "ZodArray" ? definition.type : definition.element;
  const member = (inner: unknown, step: string | number): Generator<Described> =>
    describedParts(inner, (value as Fields)[step], [...path, step], [...above, value]);
  if (definition.shape) {
    if (kindOf(value) !== "Object") return;
    const shape = typeof definition.shape === "function" ? definition.shape() : definition.shape;
    const columns = Object.keys(shape);
    yield { path, value: value as Fields, columns, strips: strips(definition) };
    for (const key of columns) yield* member(shape[key], key);
  } else if (element) {
    if (Array.isArray(value)) for (const at of value.keys()) yield* member(element, at);
  } else if (definition.left) {
    // What one side of an intersection strips, the other may keep.
    for (const side of [definition.left, definition.right]) {
      for (const part of describedParts(side, value, path, above)) yield { ...part, strips: false };
    }
  } else yield* describedParts(innerOf(definition, value), value, path, above);
}
