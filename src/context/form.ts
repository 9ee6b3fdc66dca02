// Which members of a port get a handle, and what kind of value each handle is.
import { hasBehaviour } from "../scope/context-port.js";

/** A `method` is a function that has no members and cannot be constructed. */
export type Form = "object" | "function" | "method";

const INSPECT = Symbol.for("nodejs.util.inspect.custom");

export function blank(): void {}

/** Whether a member can do something, and is not the language's own. */
export function needsHandle(key: string | symbol, value: unknown): boolean {
  if (typeof key === "symbol") return typeof value === "function";
  const isCalling = (key === "call" || key === "apply" || key === "bind") && value === blank[key];
  const isInherent = isCalling || key === "constructor" || value === Reflect.get(Object.prototype, key);
  return !isInherent && hasBehaviour(value);
}

export function formOf(value: unknown): Form {
  if (typeof value !== "function") return "object";
  return Object.hasOwn(value, "prototype") || Object.keys(value).length > 0 ? "function" : "method";
}

/** A value of this form whose every use goes to `handler`. Node's console prints what `shown` gives. */
export function createProxy(form: Form, handler: ProxyHandler<object>, shown: () => unknown): object {
  // A proxy of a frozen object may not swap its members, so it stands on an empty shell.
  const shell = Object.assign(form === "object" ? {} : blank.bind(undefined), { [INSPECT]: shown });
  const proxy = new Proxy(shell, handler);
  if (form !== "method") return proxy;
  // A call costs half as much without the proxy, which serves all else as the prototype.
  const { method } = {
    method(this: unknown, ...args: unknown[]): unknown {
      return handler.apply!(shell, this, args);
    },
  };
  for (const own of ["name", "length"]) Reflect.deleteProperty(method, own);
  return Object.setPrototypeOf(method, proxy) as object;
}
