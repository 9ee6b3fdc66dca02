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

/** Environment variables, of which one that is `undefined` is unset. */
export const VARIABLES: FieldRule = [
  "an object of strings, with no NUL, and no = in a name",
  (variables) =>
    isRecord(variables) &&
    Object.entries(variables).every(
      ([name, value]) => /^=?[^=\0]+$/.test(name) && (value === undefined || isSystemText(value)),
    ),
];

/** Refuses a field that is unknown or does not fit. It shows no value, since one may be a secret. */
export function checkFields(what: string, fields: unknown, rules: Readonly<Record<string, FieldRule>>): void {
  const known = (): string => Object.keys(rules).join(", ");
  if (!isRecord(fields)) throw badArgument(`${what} must be an object, with any of ${known()}.`);
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name))
      throw badArgument(`${what} cannot have "${name}". Use any of ${known()}.`);
    const [wanted, fits] = rules[name]!;
    if (!fits(value)) throw badArgument(`${what}: "${name}" must be ${wanted}.`);
  }
}
