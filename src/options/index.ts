/** The one checker of what users configure and script. Adapters use it too, so it imports nothing. */

/** What a field must be: in words, and as a test. */
export type FieldRule = readonly [wanted: string, fits: (value: unknown) => boolean];

/** A TypeError with the code that Node gives a bad argument. */
export function badArgument(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_VALUE" });
}

/** Whether this is an object of named fields. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether this is a string that the operating system can carry: one with no NUL. */
export function isSystemText(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}

/** For a field that is checked where it is used. */
export const ANYTHING: FieldRule = ["anything", () => true];
export const FLAG: FieldRule = ["true or false", (value) => typeof value === "boolean"];
export const TEXT: FieldRule = ["a string", (value) => typeof value === "string"];
export const FUNCTION: FieldRule = ["a function", (value) => typeof value === "function"];
export const RECORD: FieldRule = ["an object", isRecord];

/** Environment variables, of which one that is `undefined` is unset. */
export const VARIABLES: FieldRule = [
  "an object of strings, with no NUL, and no = in a name",
  (variables) =>
    isRecord(variables) &&
    Object.entries(variables).every(
      ([name, value]) => /^=?[^=\0]+$/.test(name) && (value === undefined || isSystemText(value)),
    ),
];

export function wholeNumberFrom(least: number): FieldRule {
  return [`a whole number from ${least}`, (value) => Number.isSafeInteger(value) && Number(value) >= least];
}

export function numberBetween(least: number, most: number): FieldRule {
  return [
    `a number from ${least} to ${most}`,
    (value) => typeof value === "number" && value >= least && value <= most,
  ];
}

export function oneOf(...values: readonly unknown[]): FieldRule {
  return [values.map((value) => JSON.stringify(value)).join(" or "), (value) => values.includes(value)];
}

export function listOf([wanted, fits]: FieldRule): FieldRule {
  return [`a list in which each item is ${wanted}`, (value) => Array.isArray(value) && value.every(fits)];
}

export function either(...rules: readonly FieldRule[]): FieldRule {
  return [rules.map(([wanted]) => wanted).join(", or "), (value) => rules.some(([, fits]) => fits(value))];
}

/** The same rule for each of these fields. */
export function each(names: readonly string[], rule: FieldRule): Record<string, FieldRule> {
  return Object.fromEntries(names.map((name) => [name, rule]));
}

/**
 * Refuses a field that is unknown or does not fit. A field that is `undefined` is absent. It shows no
 * value, since one may be a secret. `advice` follows the error for a wrong shape or an unknown field.
 */
export function checkFields(
  what: string,
  fields: unknown,
  rules: Readonly<Record<string, FieldRule>>,
  advice = "",
): void {
  const known = (): string => `any of ${Object.keys(rules).join(", ")}.${advice && ` ${advice}`}`;
  if (Object.prototype.toString.call(fields) !== "[object Object]")
    throw badArgument(`${what} must be an object, with ${known()}`);
  for (const [name, value] of Object.entries(fields as object)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) throw badArgument(`${what} cannot have "${name}". Use ${known()}`);
    const [wanted, fits] = rules[name]!;
    if (!fits(value)) throw badArgument(`${what}: "${name}" must be ${wanted}.`);
  }
}
