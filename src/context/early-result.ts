// What a port gives before the tests of a file start, such as a prepared query or a child logger.
import { hasBehaviour, originOf, type PortDefinition, testPortsOf } from "../scope/context-port.js";
import { currentScope, SHARED } from "../scope/index.js";
import { type Form, formOf } from "./form.js";

/** Vitest's own field, since its variables are inherited by a server that a test starts. */
const WORKER = "__vitest_worker__";

/** It holds before any module loads, so the order of imports does not matter. */
export const IS_IN_VITEST: boolean = WORKER in globalThis;

/**
 * Whether Vitest is loading a test file, or running a hook such as `beforeAll` for tests that may be
 * Stillport's. They cannot be if no scope has been entered, as importing `stillport/vitest` does.
 */
export function isEarly(): boolean {
  if (currentScope()) return false;
  const { current } = Reflect.get(globalThis, WORKER) as { current?: { type: string; result?: unknown } };
  return !current?.result || (current.type !== "test" && SHARED.storage !== undefined);
}

/** Makes a call again, on another implementation of its port. */
export type Repeat = (implementation: object) => unknown;

/** By the handle that code holds in its place. */
export const EARLY_RESULTS: WeakMap<object, { readonly real: object; readonly calls: Repeat[] }> =
  /* @__PURE__ */ new WeakMap();

/** A result that can do something. A test gets what the same calls give on its own stand-in. */
class EarlyResult {
  /** The call that gave it, and then its own chained calls. Empty if it came from a promise. */
  readonly calls: Repeat[];
  readonly real: object;
  readonly #definition: PortDefinition;
  readonly #label: string;
  readonly #repeated = new WeakMap<object, unknown>();

  constructor(real: object, definition: PortDefinition, label: string, calls: Repeat[]) {
    this.calls = calls;
    this.real = real;
    this.#definition = definition;
    this.#label = label;
  }

  within(implementation: object): unknown {
    const host = currentScope()?.host;
    const test = host && testPortsOf(host.ports);
    if (!test || test.usesReal(this.#definition)) return this.real;
    if (this.#repeated.has(implementation)) return this.#repeated.get(implementation);
    if (this.calls.length === 0) throw test.reportAwaitedEarly(this.#label);
    test.noteRepeated(this.#label);
    try {
      for (const call of this.calls) this.#repeated.set(implementation, call(implementation));
    } catch (error) {
      this.#repeated.delete(implementation);
      throw error;
    }
    return this.#repeated.get(implementation);
  }
}

/** `result`, or a handle in its place if it can do something. For a promise, the same goes for its value. */
export function followTests(
  result: unknown,
  repeat: Repeat,
  definition: PortDefinition,
  label: string,
  createHandle: (form: Form, locate: Repeat) => object,
): unknown {
  const follow = (value: unknown, ...calls: Repeat[]): unknown => {
    if (originOf(value) || !hasBehaviour(value)) return value;
    const early = new EarlyResult(value, definition, label, calls);
    const handle = createHandle(formOf(value), (of) => early.within(of));
    EARLY_RESULTS.set(handle, early);
    return handle;
  };
  // A promise with more to it, such as a query or a child process's, cannot be swapped for another.
  const isPlain =
    result instanceof Promise && result.constructor === Promise && Object.keys(result).length === 0;
  return isPlain ? result.then(follow) : follow(result, repeat);
}
