/** Standard Schema only validates. This reads the keys that a schema of zod, Valibot or ArkType declares. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Fields } from "../engine/index.js";

/** A schema of an object or a list. */
export interface Container {
  /** The keys that it declares. None for a list, or for a record of any keys. */
  readonly columns?: readonly string[];
  /** Whether it has no use for any other key, and yet would not refuse one. */
  readonly ignoresOthers?: boolean;
  memberAt(key: string | number): unknown;
}

/** What a schema is: a container, or the schemas to which it hands its input unchanged. */
export type Reading = Container | readonly unknown[];

/** Reads `schema` as it applies to `value`, which chooses among the options of a union. */
export type Reader = (schema: never, value: object) => Reading;

/** Code of the user's own reshapes the input, so only the output can tell what is used. */
const RESHAPED: Container = { memberAt: () => undefined };

function objectOf(members: Fields, ignoresOthers: boolean, rest?: unknown): Container {
  const memberAt = (key: string | number): unknown => (Object.hasOwn(members, key) ? members[key] : rest);
  return { columns: Object.keys(members), ignoresOthers, memberAt };
}

function listOf(first: readonly unknown[] = [], rest?: unknown): Container {
  return { memberAt: (at) => first[at as number] ?? rest };
}

function optionFor(options: readonly StandardSchemaV1[], value: object): Reading {
  const accepts = (option: StandardSchemaV1): boolean => {
    const result = option["~standard"].validate(value);
    return !(result instanceof Promise) && !result.issues;
  };
  return [options.find(accepts)];
}

/** zod 4's `_zod.def`, or zod 3's `_def`. */
interface ZodDefinition {
  readonly type?: unknown;
  readonly typeName?: string;
  readonly shape?: Fields | (() => Fields);
  readonly catchall?: ZodSchema;
  readonly unknownKeys?: string;
  readonly element?: unknown;
  readonly items?: readonly unknown[];
  readonly rest?: unknown;
  readonly valueType?: unknown;
  readonly options?: readonly StandardSchemaV1[];
  readonly left?: unknown;
  readonly right?: unknown;
  readonly innerType?: unknown;
  readonly in?: unknown;
  readonly schema?: unknown;
  readonly effect?: { readonly type: string };
  readonly getter?: () => unknown;
}

interface ZodSchema {
  readonly _zod?: { readonly def: ZodDefinition };
  readonly _def?: ZodDefinition;
}

function readZod(schema: ZodSchema, value: object): Reading {
  const def = schema._zod?.def ?? schema._def ?? {};
  const { type, typeName, shape, catchall } = def;
  if (typeof shape === "function")
    return objectOf(
      shape(),
      def.unknownKeys === "strip" && catchall!._def!.typeName === "ZodNever",
      catchall,
    );
  if (shape) return objectOf(shape, !catchall, catchall);
  const member = typeName === "ZodArray" ? type : (def.element ?? def.valueType);
  if (member || def.items) return listOf(def.items, member ?? def.rest);
  if (def.left) return [def.left, def.right];
  if (def.options) return optionFor(def.options, value);
  if (type === "transform" || def.effect?.type === "preprocess") return RESHAPED;
  return [typeName === "ZodBranded" ? type : (def.schema ?? def.innerType ?? def.in ?? def.getter?.())];
}

interface ValibotSchema {
  readonly kind: string;
  readonly type: string;
  readonly entries?: Fields;
  readonly item?: unknown;
  readonly items?: readonly unknown[];
  readonly value?: unknown;
  readonly rest?: unknown;
  readonly options?: readonly StandardSchemaV1[];
  readonly wrapped?: unknown;
  readonly pipe?: readonly ValibotSchema[];
  readonly getter?: (input: unknown) => unknown;
}

function readValibot(schema: ValibotSchema, value: object): Reading {
  const { type, entries, options, rest } = schema;
  if (schema.kind === "transformation") return RESHAPED;
  if (entries) return objectOf(entries, type === "object", rest);
  const member = schema.item ?? schema.value;
  if (member || schema.items) return listOf(schema.items, member ?? rest);
  if (type === "intersect") return options!;
  if (type === "union" || type === "variant") return optionFor(options!, value);
  // A pipe has the fields of its first schema. If that said nothing, as `unknown` does, a later step may.
  const later = schema.pipe?.slice(1).find(({ kind }) => kind === "schema" || kind === "transformation");
  return [schema.wrapped ?? schema.getter?.(value) ?? later];
}

interface ArkNode {
  readonly kind: string;
  readonly branches: readonly ArkNode[];
  readonly in: unknown;
  readonly resolution: unknown;
  readonly structure?: {
    readonly props: readonly { readonly key: string; readonly value: unknown }[];
    readonly index?: readonly { readonly value: unknown }[];
    readonly sequence?: { readonly prefix?: readonly unknown[]; readonly variadic?: unknown };
  };
  allows(value: unknown): boolean;
}

function readArkType(node: ArkNode, value: object): Reading {
  if (node.kind === "union") return [node.branches.find((branch) => branch.allows(value))];
  if (node.kind === "morph") return [node.in];
  if (node.kind === "alias") return [node.resolution];
  if (!node.structure) return [];
  const { props, index, sequence } = node.structure;
  if (sequence) return listOf(sequence.prefix, sequence.variadic);
  // By default it hands an undeclared key on, but a table has no more use for one than if it were dropped.
  return objectOf(Object.fromEntries(props.map((prop) => [prop.key, prop.value])), !index, index?.[0]!.value);
}

/** The readers, by the `vendor` that a Standard Schema names. */
export const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ["zod", readZod],
  ["valibot", readValibot],
  ["arktype", readArkType],
]);
