import { DETAILED, isIdentifier, type Redactor, show, showKey } from "../engine/index.js";

const LONGEST_LINE = 300;

/** A value for one line of a diff. `name` is what it goes by. */
export function showLine(value: unknown, redactor: Redactor, name?: unknown): string {
  const text = show(value, redactor, { name, style: DETAILED });
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}…` : text;
}

/** `path` with one more step, such as `[0].headers["x-id"]`. */
export function extendPath(path: string, step: string | number, redactor: Redactor): string {
  const key = typeof step === "number" ? String(step) : showKey(step, redactor);
  if (!isIdentifier(key)) return `${path}[${key}]`;
  return path ? `${path}.${key}` : key;
}
