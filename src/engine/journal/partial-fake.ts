// How a fake that is an object literal is laid over earlier ones, and over the port's real settings.
import { types } from "node:util";
import { hasBehaviour } from "../../scope/context-port.js";
import { isObject, isPlainObject } from "../values/objects.js";
import { holdersIn } from "./held-clients.js";
import { restoreAfterTests } from "./real-data.js";
import { Unprovided } from "./unprovided.js";

/** It ends the walk of literals that hold themselves. */
const DEEPEST = 16;

const isLiteral = (value: unknown): value is object =>
  !types.isProxy(value) && (isPlainObject(value) || value instanceof Unprovided);

/** The literals that `fake` holds. An empty one adds nothing, so it is meant to replace. */
function partsOf(fake: object): [string, object][] {
  return Object.entries(Object.getOwnPropertyDescriptors(fake)).flatMap(([key, { value }]) =>
    isLiteral(value) && Object.keys(value).length > 0 ? [[key, value] as [string, object]] : [],
  );
}

function joined(layers: object[], into: object = {}): object {
  return Object.defineProperties(into, Object.assign({}, ...layers.map(Object.getOwnPropertyDescriptors)));
}

/** Members add to those that were provided before. Settings are copied, so that no assignment outlives the test. */
export function overEarlier(fake: object, earlier: unknown, depth = DEEPEST): object {
  if (depth === 0 || !isPlainObject(fake)) return fake;
  if (!isLiteral(earlier) && hasBehaviour(fake)) return fake;
  const before = isLiteral(earlier) ? earlier : {};
  const parts = partsOf(fake).flatMap(([key, part]) => {
    const other: unknown = Object.getOwnPropertyDescriptor(before, key)?.value;
    return isLiteral(other) && other !== part ? [[key, overEarlier(part, other, depth - 1)]] : [];
  });
  return joined([before, fake, Object.fromEntries(parts) as object]);
}

/** `fake`, with each nested literal keeping what it leaves out of the real one. It is copied only if need be. */
export function overReal(fake: object, real: unknown, depth = DEEPEST): object {
  if (depth === 0 || !isLiteral(fake) || Object(real) !== real) return fake;
  const changes = partsOf(fake).flatMap(([key, part]) => {
    const base: unknown = Reflect.get(real as object, key);
    const whole = isObject(base) && base !== part ? completed(overReal(part, base, depth - 1), base) : part;
    return whole === part ? [] : [[key, whole]];
  });
  return changes.length === 0 ? fake : joined([fake, Object.fromEntries(changes) as object]);
}

function completed(part: object, real: object): object {
  // A group finds what it lacks as it is read.
  const isGroup = hasBehaviour(real) || (isPlainObject(real) && holdersIn(real).size > 0);
  if (isGroup) return hasBehaviour(part) ? part : joined([part], new Unprovided());
  if (!isPlainObject(real) || Object.keys(real).every((key) => key in part)) return part;
  restoreAfterTests(real);
  return joined([Object.assign({}, real), part]);
}
