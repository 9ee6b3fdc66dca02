import type { Ports } from "../ports/index.js";
import { originOf } from "../scope/context-port.js";
import { currentScope, type Scope } from "../scope/index.js";
import { Definition } from "./definition.js";
import { EARLY_RESULTS } from "./early-result.js";
import { type Form, formOf } from "./form.js";
import { Handle } from "./handle.js";

const BUILT_IN = [
  "ai",
  "clock",
  "email",
  "env",
  "fs",
  "http",
  "logger",
  "random",
  "stdio",
  "subprocess",
  "workflow",
];

/** `definePort`. */
export interface DefinePort {
  /**
   * Makes a port of an object, a function or a class, and keeps its type. In a Stillport test it is a stub,
   * whose constants and error classes stay real. Anywhere else it is `real`. Without `real`, it is what
   * `wirePorts` was given under this name.
   */
  <T extends object>(name: string, real?: T): T;
  /** The same for a client that is costly to construct. `create` runs at the first use outside a test. */
  lazy<T extends object>(name: string, create: () => T): T;
}

/** Refuses what cannot be a port's implementation. It shows no value, since one may be a secret. */
export function checkImplementation(name: string, value: unknown): object {
  if (value instanceof Promise)
    throw new TypeError(
      `The port "${name}" was given a promise. Await it, or give a function that returns it.`,
    );
  if (Object(value) === value && !Array.isArray(value))
    return EARLY_RESULTS.get(value as object)?.real ?? (value as object);
  const kind = Array.isArray(value) ? "an array" : value == null ? String(value) : `a ${typeof value}`;
  throw new TypeError(`The port "${name}" takes an object, a function or a class, and was given ${kind}.`);
}

/**
 * The names that have been defined with no pause since. A name that comes again after a pause may be its
 * module's reload, so it is refused only when one test uses both ports.
 */
const justDefined = new Map<string, Scope | undefined>();

function claim(name: string): void {
  if (typeof name !== "string" || name === "")
    throw new TypeError('A port needs a name, as in definePort("billing", billing).');
  if (justDefined.has(name) && justDefined.get(name) === currentScope())
    throw new Error(`Two ports are named "${name}". Give each definePort a name of its own.`);
  if (BUILT_IN.includes(name))
    throw new Error(
      `Two ports are named "${name}": yours, and the built-in one. Give yours another name, such as "app.${name}". ` +
        `The variable that holds it can still be called ${name}.`,
    );
  justDefined.set(name, currentScope());
  void Promise.resolve().then(() => justDefined.delete(name));
}

function portFor<T>(definition: Definition, form: Form): T {
  return new Handle(definition, form, definition.name).proxy as T;
}

function define<T extends object>(name: string, ...given: [real?: T]): T {
  claim(name);
  const real = given.length > 0 ? checkImplementation(name, given[0]) : undefined;
  return portFor(new Definition(name, { real }), real ? formOf(real) : "function");
}

function lazy<T extends object>(name: string, create: () => T): T {
  claim(name);
  if (typeof create !== "function")
    throw new TypeError(`definePort.lazy("${name}", …) takes a function that makes the implementation.`);
  return portFor(new Definition(name, { create: () => checkImplementation(name, create()) }), "function");
}

/** Makes a port of your own, which code imports and each test gets its own stand-in for. */
export const definePort: DefinePort = /* @__PURE__ */ Object.assign(define, { lazy });

/** A built-in port. `create` makes its default adapter. */
export function builtIn<Name extends keyof Ports>(name: Name, create?: () => Ports[Name]): Ports[Name] {
  return portFor(new Definition(name, { create, isBuiltIn: true }), "object");
}

/** The real implementation behind a port, even in a test: `journal.provide(db, realOf(db), { real: true })`. */
export function realOf<T extends object>(port: T): T {
  const origin = originOf(port);
  if (!origin?.isRoot) throw new TypeError("realOf takes a port itself, as definePort gave it.");
  return origin.definition.real() as T;
}
