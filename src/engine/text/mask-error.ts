import { isObject } from "../values/objects.js";
import { DETAILED, show } from "./print.js";
import { MASK, type Redactor } from "./redactor.js";

/** Masks all that a reporter prints of an error and its causes, in place. `plain` prepares a text for masking. */
export function maskError(error: unknown, redactor: Redactor, plain = (text: string): string => text): void {
  redactor.addEnvironment();
  const parts = new Set([error]);
  // A Set's iterator also visits what is added on the way.
  for (const part of parts) {
    if (!isObject(part)) continue;
    const { cause, errors } = part as AggregateError;
    for (const inner of [cause, ...(Array.isArray(errors) ? errors : [])]) parts.add(inner);
    for (const key of new Set(["message", "stack", ...Object.keys(part)])) {
      const value: unknown = Reflect.get(part, key);
      const isSide = isObject(value) && (key === "actual" || key === "expected");
      if (typeof value !== "string" && !isSide) continue;
      const text = isSide
        ? show(value, redactor, { style: { ...DETAILED, depth: 8, members: 200 } })
        : plain(value as string);
      const masked = redactor.mask(text);
      // What has no secret stays as it is, for the reporter's own diff and colours.
      if (masked !== text || (isSide && masked.includes(MASK))) Reflect.set(part, key, masked);
    }
  }
}
