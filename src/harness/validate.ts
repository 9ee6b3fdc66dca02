import { prettifyError, type ZodType } from "zod";

/** Checks what the function `name` was given. The error names the fields, and never their values. */
export function validate<T>(name: string, schema: ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (error) throw new TypeError(`${name} was given bad options:\n${prettifyError(error)}`);
  return data;
}
