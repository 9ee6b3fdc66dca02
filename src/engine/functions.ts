const sourceOf = (fn: unknown): string =>
  typeof fn === "function" ? Function.prototype.toString.call(fn) : "";

/** Whether `fn` is written with `async`, so is known to give a promise before it is called. */
export function isAsyncFunction(fn: unknown): boolean {
  return typeof fn === "function" && Reflect.get(fn, Symbol.toStringTag) === "AsyncFunction";
}

export function isClass(fn: unknown): boolean {
  return /^class\b/.test(sourceOf(fn));
}

/** The names of a function's leading simple parameters, read from its source. */
export function parameterNames(fn: unknown): string[] {
  const list = /^(?:async\s+)?(?:([\w$]+)\s*=>|[^(]*\(([^(){}[\]]*))/.exec(sourceOf(fn));
  return (list?.[1] ?? list?.[2] ?? "").split(",").map((parameter) => parameter.split("=")[0]!.trim());
}

/** The place of the callback that a method hands `this` to, as in `transaction(work) { return work(this) }`, or -1. */
export function callbackGivenThis(fn: unknown): number {
  const callees = Array.from(sourceOf(fn).matchAll(/(?<![\w$.])([\w$]+)\(this[,)]/g), ([, name]) => name);
  return parameterNames(fn).findIndex((name) => callees.includes(name));
}
