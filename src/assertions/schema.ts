import { isDeepStrictEqual } from "node:util";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import {
  clip,
  type Fields,
  isObject,
  isPlainObject,
  kindOf,
  isSecret,
  learnSecrets,
  MASK,
  Redactor,
} from "../engine/index.js";
import { checkFields, listOf, TEXT } from "../options/index.js";
import { extendPath } from "./print.js";
import { describe, listNotes, Misuse, type Verdict } from "./verdict.js";
import { describedParts, type Path } from "./schema-parts.js";

const MOST_FAULTS = 50;
const LONGEST_MESSAGE = 200;
const DROPPED = "the schema has no such key, so its value would be lost";

type KeysOf<Row> = Row extends readonly (infer Item)[] ? KeysOf<Item> : keyof Row & string;
type Column<Row> = unknown extends Row ? string : KeysOf<Row>;

/** What `toFitSchema` may be told. */
export interface FitOptions<Schema extends StandardSchemaV1 = StandardSchemaV1> {
  /** The columns that the row leaves unset on purpose, such as those that the database fills in. */
  readonly omit?: readonly Column<StandardSchemaV1.InferInput<Schema>>[] | undefined;
}

/** A verdict on a row, with what the schema made of it. */
export interface Fit extends Verdict {
  readonly output: unknown;
}

/** Asks that a row set every column but those in `omit`. */
export interface Completeness {
  readonly omit: readonly string[];
  /** What to do about a column that is not set. */
  readonly advice: string;
}

interface Fault {
  readonly path: Path;
  readonly message: string;
}

type Result = StandardSchemaV1.Result<unknown>;

/** Work that yields each value that it wants validated, so that it is written once for sync and async schemas. */
type Validating<T> = Generator<unknown, T, Result>;

function drive<T>(work: Validating<T>, schema: StandardSchemaV1, last?: Result): T | Promise<T> {
  let step = work.next(last!);
  while (!step.done) {
    const result = schema["~standard"].validate(step.value);
    if (result instanceof Promise) return result.then((settled) => drive(work, schema, settled));
    step = work.next(result);
  }
  return step.value;
}

/** The keys of `input`, at any depth, that are not in `output`. `seen` ends a cycle. */
function* vanished(input: unknown, output: unknown, path: Path, seen: Set<object>): Generator<Path> {
  if (input === output || !isObject(input) || !isObject(output) || seen.has(output)) return;
  seen.add(output);
  if (Array.isArray(input) && Array.isArray(output)) {
    for (const [at, item] of input.entries()) yield* vanished(item, output[at], [...path, at], seen);
  } else if (kindOf(input) === "Object") {
    for (const [key, value] of Object.entries(input)) {
      if (key in output) yield* vanished(value, (output as Fields)[key], [...path, key], seen);
      else if (value !== undefined) yield [...path, key];
    }
  }
}

function without(value: unknown, [step, ...rest]: Path): unknown {
  const { [step!]: member, ...others } = value as Fields;
  if (Array.isArray(value)) return value.with(step as number, without(member, rest));
  return rest.length === 0 ? others : { ...(value as Fields), [step!]: without(member, rest) };
}

/** A key that is not in the output may have been renamed. It is dropped if the output is the same without it. */
function* droppedKeys(row: unknown, output: unknown): Validating<Fault[]> {
  const isOutput = (result: Result): boolean => !result.issues && isDeepStrictEqual(result.value, output);
  const known = new Map<string, boolean>();
  const faults: Fault[] = [];
  for (const path of vanished(row, output, [], new Set())) {
    // The items of a list share a schema, so one of them is tried for all.
    const kind = JSON.stringify(path.map((step) => (typeof step === "number" ? 0 : step)));
    if (!known.has(kind)) {
      const result = yield without(row, path);
      // A schema with a random default never gives one output twice, so nothing shows that it uses the key.
      known.set(kind, isOutput(result) || (!result.issues && !isOutput(yield row)));
    }
    if (known.get(kind) && faults.push({ path, message: DROPPED }) > MOST_FAULTS) break;
  }
  return faults;
}

/** A row is the value itself, or an item of a list. */
const isRow = (path: Path): boolean => path.every((step) => typeof step === "number");

/** What only the shape of a schema tells. */
function* shapeFaults(
  row: unknown,
  schema: StandardSchemaV1,
  complete: Completeness | undefined,
): Generator<Fault> {
  const allColumns = new Set<string>();
  for (const { path, value, columns = [], ignoresOthers } of describedParts(schema, row)) {
    const stale = ignoresOthers ? Object.keys(value).filter((key) => !columns.includes(key)) : [];
    for (const key of stale) yield { path: [...path, key], message: DROPPED };
    if (!isRow(path) || !complete) continue;
    for (const column of columns) {
      allColumns.add(column);
      if (column in value || complete.omit.includes(column)) continue;
      yield { path: [...path, column], message: `not set. ${complete.advice}` };
    }
  }
  if (allColumns.size === 0) return;
  for (const column of complete!.omit.filter((name) => !allColumns.has(name))) {
    yield { path: [column], message: "listed in `omit`, but the schema has no such key" };
  }
}

function faultOf({ path = [], message }: StandardSchemaV1.Issue): Fault {
  const keys = Array.from(path, (step) => (isObject(step) ? step.key : step));
  return { path: keys.map((key) => (typeof key === "number" ? key : String(key))), message };
}

/** A line for each field. Some libraries quote the value in their message, so that is masked. */
function describeFaults(faults: readonly Fault[], row: unknown): string[] {
  const redactor = new Redactor();
  learnSecrets(row, redactor);
  const lines = new Map<string, string>();
  for (const { path, message } of faults) {
    const where = path.reduce<string>((above, step) => extendPath(above, step, redactor), "") || "the row";
    const value = path.reduce<unknown>((above, step) => (above as Fields | undefined)?.[step], row);
    const isHidden =
      typeof value === "string" && value !== "" && path.some((step) => isSecret(`${step}`, value));
    const said = isHidden ? message.replaceAll(`"${value}"`, MASK) : message;
    if (isHidden) redactor.add(value);
    if (!lines.has(where)) lines.set(where, `${where}: ${clip(said, LONGEST_MESSAGE, redactor)}`);
    if (lines.size > MOST_FAULTS) break;
  }
  return [...lines.values()];
}

function* judge(
  what: string,
  row: unknown,
  schema: StandardSchemaV1,
  complete: Completeness | undefined,
): Validating<Fit> {
  const result = yield row;
  const output = result.issues ? undefined : result.value;
  const faults = [
    ...(result.issues?.map(faultOf) ?? []),
    ...shapeFaults(row, schema, complete),
    ...(yield* droppedKeys(row, output)),
  ];
  const pass = !result.issues && faults.length === 0;
  return {
    pass,
    output,
    explain: () => ({
      message: pass
        ? `${what} fits the schema, and was expected not to.`
        : listNotes(`${what} does not fit the schema.`, describeFaults(faults, row), MOST_FAULTS),
    }),
  };
}

/** Validates `row`, and looks for what validation lets through. `what` names the row in a failure. */
export function fit(
  what: string,
  row: unknown,
  schema: StandardSchemaV1,
  complete?: Completeness,
): Fit | Promise<Fit> {
  return drive(judge(what, row, schema, complete), schema);
}

export function requireSchema(schema: unknown, taker: string): asserts schema is StandardSchemaV1 {
  if (typeof (schema as Partial<StandardSchemaV1> | undefined)?.["~standard"]?.validate === "function")
    return;
  throw new Misuse(
    `${taker} takes a Standard Schema, such as zod's, and was given ${describe(schema)}. ` +
      "For a Drizzle table, give createInsertSchema(table) from drizzle-zod.",
  );
}

/** A row may not pass merely because the schema's columns are hidden. */
function requireSeen(row: unknown, schema: StandardSchemaV1, omit: readonly string[]): void {
  if (![row].flat(Infinity).some(isPlainObject)) return;
  for (const { path, columns } of describedParts(schema, row))
    if (isRow(path) && (columns || omit.length === 0)) return;
  throw new Misuse(
    `toFitSchema cannot see the columns of this ${schema["~standard"].vendor} schema, so it cannot tell that the row sets them all. ` +
      "Give an object schema of zod, Valibot or ArkType. If the row need only be valid, validate it.",
  );
}

export function checkFitsSchema(
  row: unknown,
  schema: unknown,
  options: unknown = {},
): Verdict | Promise<Verdict> {
  requireSchema(schema, "toFitSchema");
  if (row instanceof Promise) throw new Misuse(`toFitSchema checks a row, and was given ${describe(row)}.`);
  if (Array.isArray(row) && row.length === 0)
    throw new Misuse("toFitSchema was given an empty list, so it has no row to check.");
  checkFields("The options of toFitSchema", options ?? {}, { omit: listOf(TEXT) });
  const { omit = [] } = (options ?? {}) as FitOptions;
  const judged = (verdict: Verdict): Verdict => {
    if (verdict.pass) requireSeen(row, schema, omit);
    return verdict;
  };
  const verdict = fit("The row", row, schema, { omit, advice: "Set it, or list it in `omit`" });
  return verdict instanceof Promise ? verdict.then(judged) : judged(verdict);
}
