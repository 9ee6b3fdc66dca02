// What the files in one worker share, and how to put it back as it was.
import { types } from "node:util";

type Fields = Map<string, PropertyDescriptor>;

/** Globals that may be accessors, whose setters keep a value where no descriptor shows it. */
const BEHIND_ACCESSORS = ["process", "Date", "Buffer", "crypto", "performance"];

function fieldOf(owner: object, key: string): PropertyDescriptor | undefined {
  const field = Reflect.getOwnPropertyDescriptor(owner, key);
  const isHidden = field?.get && owner === globalThis && BEHIND_ACCESSORS.includes(key);
  return isHidden ? { ...field, value: Reflect.get(owner, key) } : field;
}

/** The global object, the environment, and the platform's own objects, classes and prototypes. */
function sharedObjects(): Map<object, string> {
  const names = new Map<object, string>([
    [globalThis, "globalThis"],
    [process.env, "process.env"],
    [process.argv, "process.argv"],
  ]);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    const { value, enumerable } = fieldOf(globalThis, name)!;
    if (Object(value) !== value || names.has(value) || name.startsWith("_")) continue;
    if (enumerable && !BEHIND_ACCESSORS.includes(name)) continue;
    names.set(value, name);
    if (typeof value === "function" && value.prototype) names.set(value.prototype, `${name}.prototype`);
  }
  return names;
}

function addedKeys(owner: object, fields: Fields): string[] {
  return Object.getOwnPropertyNames(owner).filter((key) => !fields.has(key));
}

/** The keys whose values or getters are not the ones in `fields`. */
function differingKeys(owner: object, fields: Fields): string[] {
  const keys = addedKeys(owner, fields);
  fields.forEach((before, key) => {
    const now = fieldOf(owner, key);
    if (!now || now.get !== before.get || !Object.is(now.value, before.value)) keys.push(key);
  });
  return keys;
}

function record(owner: object, fields: Fields, keys: readonly string[]): void {
  for (const key of keys) {
    const field = fieldOf(owner, key);
    if (field) fields.set(key, field);
    else fields.delete(key);
  }
}

function isSame(
  owner: object,
  key: string,
  before: PropertyDescriptor,
  now: PropertyDescriptor | undefined,
): boolean {
  if (!now) return false;
  if (!before.get || "value" in before) return Object.is(before.value, now.value);
  if (now.get) return now.get === before.get;
  // Node swaps a lazy accessor for its value at the first read.
  const value: unknown = before.get.call(owner);
  if (Object.is(value, now.value)) return true;
  // Some make a new value at each call and put it in place, so there is none to compare with.
  const next: unknown = before.get.call(owner);
  return !Object.is(next, value) && Object.is(next, Reflect.get(owner, key));
}

/** Members of `process` that Node, graceful-fs and signal-exit wrap once, when they are first loaded. */
const WRAPPED_ONCE = ["chdir", "emit", "reallyExit"];
const realCwd = process.cwd.bind(process);

/** Node's, Vitest's and Stillport's own bookkeeping, and what libraries set up when they are first loaded. */
function isBookkeeping(owner: object, key: string, value: unknown): boolean {
  if (owner === AbortSignal) return key === "timeout" && types.isProxy(value);
  if (owner === process && key === "cwd") return typeof value === "function" && value() === realCwd();
  if (owner === process) return key.startsWith("_") || key === "exitCode" || WRAPPED_ONCE.includes(key);
  if (owner === process.env) return key.startsWith("VITEST_");
  return (
    owner === globalThis && key.startsWith("__") && (Object(value) === value || key.startsWith("__vitest"))
  );
}

function putBack(owner: object, key: string, before: PropertyDescriptor | undefined): void {
  if (!before) return void Reflect.deleteProperty(owner, key);
  if (!before.get || !("value" in before)) return void Reflect.defineProperty(owner, key, before);
  const { value, ...accessor } = before;
  Reflect.defineProperty(owner, key, accessor);
  Reflect.set(owner, key, value);
}

/** The shared state as it was at the last `update`. */
export class Baseline {
  #cwd = "";
  #objects: { readonly owner: object; readonly name: string; readonly fields: Fields }[] = [];

  /** Takes the present state as the one to restore. */
  update(): void {
    const known = new Map(this.#objects.map(({ owner, fields }) => [owner, fields]));
    this.#cwd = process.cwd();
    this.#objects = Array.from(sharedObjects(), ([owner, name]) => {
      const fields: Fields = known.get(owner) ?? new Map();
      record(owner, fields, differingKeys(owner, fields));
      return { owner, name, fields };
    });
  }

  /** Keeps what has been added so far, other than variables. A module that added it will not run again. */
  keepAdditions(): void {
    for (const { owner, fields } of this.#objects)
      if (owner !== process.env) record(owner, fields, addedKeys(owner, fields));
  }

  /** Undoes every change since, and gives their names. */
  restore(): string[] {
    const changed: string[] = [];
    for (const { owner, name, fields } of this.#objects) {
      for (const key of differingKeys(owner, fields)) {
        const before = fields.get(key);
        const now = fieldOf(owner, key);
        if ((before && isSame(owner, key, before, now)) || isBookkeeping(owner, key, now?.value)) continue;
        putBack(owner, key, before);
        changed.push(`${name}.${key}`);
      }
    }
    if (process.cwd() !== this.#cwd) {
      process.chdir(this.#cwd);
      changed.push("the working directory");
    }
    return changed.sort();
  }
}
