// A port's constants are the real objects, so that they compare as themselves. Changes to them are undone.
import { types } from "node:util";
import { runningHosts } from "../../scope/index.js";
import { watchTests } from "../../scope/storage.js";
import { isObject, isPlainObject } from "../values/objects.js";

/** What puts each object back as it was. */
const undos = new Map<object, () => void>();

watchTests(() => () => {
  if (runningHosts().size > 0) return;
  for (const undo of undos.values()) undo();
  undos.clear();
});

/** Notes how to put back what `value` holds now, and gives that. */
function save(value: object): Iterable<unknown> {
  if (types.isMap(value) || types.isSet(value)) {
    const entries = new Map<unknown, unknown>(value.entries());
    undos.set(value, () => {
      value.clear();
      for (const [key, item] of entries) void (types.isMap(value) ? value.set(key, item) : value.add(item));
    });
    return entries.values();
  }
  if (!Array.isArray(value) && !isPlainObject(value)) return [];
  const fields = Object.getOwnPropertyDescriptors(value);
  undos.set(value, () => {
    for (const key of Object.keys(value)) if (!Object.hasOwn(fields, key)) Reflect.deleteProperty(value, key);
    for (const [key, field] of Object.entries(fields)) Reflect.defineProperty(value, key, field);
  });
  return Object.values(fields).map((field): unknown => field.value);
}

/** Has plain data put back as it is now, at any depth, when the running tests have ended. */
export function restoreAfterTests(data: unknown): void {
  if (!isObject(data) || runningHosts().size === 0) return;
  const found = [data];
  for (const value of found) {
    if (undos.has(value) || types.isProxy(value)) continue;
    for (const item of save(value)) if (isObject(item)) found.push(item);
  }
}
