import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { EnvError } from "../ports/env.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** What zod adds to an issue. These fields come from the schema, never from the input. */
interface Issue extends StandardSchemaV1.Issue {
  readonly values?: readonly unknown[];
  readonly expected?: string;
  readonly format?: string;
}

/** So many characters in a row count as a quotation: of the variable at fault, and of any other. */
const OWN_RUN = 4;
const OTHER_RUN = 6;
/** The stock complaints of schema libraries about a missing key, which add nothing to "is not set". */
const STOCK_MESSAGE = /^(?:Invalid|Required)|undefined|missing\)$/;

/** Lower case, with each character left at its place. */
const fold = (text: string): string => text.replace(/[^İ]+/g, (part) => part.toLowerCase());

/** Marks where `text` has `run` characters of `value` in a row, or all of a shorter value. */
function markQuotations(text: string, value: string, run: number, marks: Uint8Array): void {
  const size = Math.min(run, value.length);
  const pieces = new Set<string>();
  for (let at = 0; at + size <= value.length; at++) pieces.add(value.slice(at, at + size));
  const isInsideWord = (at: number): boolean =>
    at > 0 && /^(?:[a-z]{2}|\d{2})$/.test(text.slice(at - 1, at + 1));
  for (let at = 0; at + size <= text.length; at++) {
    if (!pieces.has(text.slice(at, at + size))) continue;
    // A short value, such as "on", is part of many words by chance.
    if (size === run || !(isInsideWord(at) || isInsideWord(at + size))) marks.fill(1, at, at + size);
  }
}

/** Masks each word that quotes a value, even one that was trimmed, cut, escaped, encoded or put in another case. */
function withoutValues(message: string, variables: Variables, own: string | undefined): string {
  const text = fold(message);
  const marks = new Uint8Array(message.length);
  for (const [name, value = ""] of Object.entries(variables)) {
    markQuotations(text, fold(value.trim()), name === own ? OWN_RUN : OTHER_RUN, marks);
    if (value.length < OWN_RUN) continue;
    const bytes = Buffer.from(value);
    for (const form of [
      encodeURIComponent(bytes.toString()),
      bytes.toString("base64"),
      bytes.toString("hex"),
    ]) {
      markQuotations(text, fold(form), form.length, marks);
    }
  }
  return message.replace(/\S+/g, (word, at: number) =>
    marks.subarray(at, at + word.length).includes(1) ? "***" : word,
  );
}

/** Only the first step of the path is used: later ones may be keys from inside a value. */
function nameOf({ path }: Issue): string | undefined {
  const step = path?.[0];
  return step === undefined ? undefined : String(typeof step === "object" ? step.key : step);
}

function describe(issue: Issue, variables: Variables, isZod: boolean): string {
  const name = nameOf(issue);
  let message = withoutValues(issue.message, variables, name);
  // A value such as "prod" or "not-a-number" would mask the very words that say what is wanted.
  const wanted = isZod && (issue.values?.join(" or ") ?? issue.expected ?? issue.format);
  if (wanted && message !== issue.message) message = `expected ${wanted}`;
  if (name === undefined) return message;
  if (Object.hasOwn(variables, name))
    return `${name} is ${variables[name] ? "not valid" : "empty"}: ${message}`;
  return STOCK_MESSAGE.test(issue.message) ? `${name} is not set` : `${name} is not set: ${message}`;
}

function validate<Output>(
  standard: StandardSchemaV1.Props<unknown, Output>,
  variables: Variables,
): StandardSchemaV1.Result<Output> {
  try {
    const result = standard.validate({ ...variables });
    if (!(result instanceof Promise)) return result;
    // zod gives a rejected promise when a transform throws, so the two cases cannot be told apart.
    result.catch(() => {});
  } catch {
    // What was thrown is dropped, because errors such as those of `JSON.parse` and `new URL` hold their input.
  }
  throw new TypeError(
    "env.parse got no result from the schema: it is async, or one of its checks threw. " +
      "Make each check synchronous, and have it report an issue. What was thrown is not shown, as it may hold a value.",
  );
}

/** Reads one variable. Names that every object has, such as `constructor`, are not variables. */
export function getVariable(variables: Variables, name: string): string | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}

/** `env.parse`, over these variables. The schema gets a copy of them. */
export function parseVariables<Schema extends StandardSchemaV1>(
  variables: Variables,
  schema: Schema,
): StandardSchemaV1.InferOutput<Schema> {
  const standard = schema?.["~standard"];
  if (!standard) {
    throw new TypeError(
      "env.parse takes a Standard Schema, as in env.parse(z.object({ PORT: z.coerce.number() })).",
    );
  }
  const result = validate(standard, variables);
  if (!result.issues) return result.value;
  const lines = new Set(
    result.issues.map((issue) => `\n- ${describe(issue, variables, standard.vendor === "zod")}`),
  );
  const names = new Set(result.issues.flatMap((issue) => nameOf(issue) ?? []));
  throw Object.assign(new Error(`The environment does not fit its schema:${[...lines].join("")}`), {
    name: "EnvError" as const,
    variables: [...names],
  }) satisfies EnvError;
}
