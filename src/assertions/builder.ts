import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { PartialDeep } from "type-fest";
import { fieldOf, type Fields, isPlainObject, snapshot } from "../engine/index.js";
import { type Completeness, type Fit, fit, requireSchema } from "./schema.js";
import { describe, enforce, Misuse, runCheck } from "./verdict.js";

/** Every key of `T`, the optional ones too. One that is absent by default is written as `undefined`. */
export type Defaults<T> = T extends unknown ? T & Record<keyof T, unknown> : never;

/** Gives a fresh, complete fixture. Objects in `overrides` are merged at any depth; anything else replaces. */
export type Builder<Schema extends StandardSchemaV1> = (
  overrides?: PartialDeep<StandardSchemaV1.InferInput<Schema>>,
) => StandardSchemaV1.InferOutput<Schema>;

const EVERY_KEY: Completeness = { omit: [], advice: "Give it a default, which may be `undefined`" };

/** A key whose value ends up undefined is left out. */
function merge(base: Fields, overrides: Fields): Fields {
  const merged = Object.entries({ ...base, ...overrides }).map(([key, value]): [string, unknown] => {
    const under = fieldOf(base, key);
    return [
      key,
      isPlainObject(under) && isPlainObject(value) && under !== value ? merge(under, value) : value,
    ];
  });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

function settled(result: Fit | Promise<Fit>): Fit {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new Misuse("createBuilder takes a synchronous schema. Give it the schema without its async checks.");
}

/**
 * Makes a function that builds fixtures from `defaults` and a test's own overrides. The defaults must
 * name every key, and each fixture is parsed, so a fixture cannot drift from its schema.
 */
export function createBuilder<Schema extends StandardSchemaV1<object, unknown>>(
  schema: Schema,
  defaults: NoInfer<Defaults<StandardSchemaV1.InferInput<Schema>>>,
): Builder<Schema> {
  const base = snapshot(defaults) as Fields;

  function checkDefaults(): Fit {
    requireSchema(schema, "createBuilder");
    if (isPlainObject(base)) return settled(fit("The default fixture", snapshot(base), schema, EVERY_KEY));
    throw new Misuse(`createBuilder takes its defaults as a plain object, and was given ${describe(base)}.`);
  }

  function checkFixture(overrides: unknown): Fit {
    if (isPlainObject(overrides))
      return settled(fit("The fixture", snapshot(merge(base, overrides)), schema));
    throw new Misuse(
      `A builder takes its overrides as a plain object, and was given ${describe(overrides)}.`,
    );
  }

  enforce(runCheck(checkDefaults, createBuilder), createBuilder);
  return function build(overrides: unknown = {}) {
    const result = runCheck(() => checkFixture(overrides), build);
    enforce(result, build);
    return result.output;
  };
}
