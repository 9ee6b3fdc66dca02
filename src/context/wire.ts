import type { Ports } from "../ports/index.js";
import { originOf, testPortsOf } from "../scope/context-port.js";
import { currentScope } from "../scope/index.js";
import { runInScope } from "../scope/storage.js";
import { checkImplementation } from "./define.js";
import { type PortsScope, wiringOf } from "./definition.js";

/** Implementations by the names of their ports: built-in ones, and those given to `definePort`. */
type Implementations = Partial<Ports> | (Partial<Ports> & Readonly<Record<string, object | undefined>>);

function entriesOf(caller: string, ports: Implementations): [string, object][] {
  if (typeof ports !== "object" || ports === null || Array.isArray(ports) || originOf(ports))
    throw new TypeError(`${caller} takes implementations by name, as in ${caller}({ email: … }).`);
  return (
    Object.entries(ports)
      // A port that is given as its own implementation stays as it is.
      .filter(([name, value]) => value !== undefined && originOf(value)?.definition.name !== name)
      .map(([name, value]) => [name, checkImplementation(name, value)])
  );
}

/** Sets the real implementations of ports for the whole process. Stillport's tests keep their fakes. */
export function wirePorts(ports: Implementations): void {
  for (const [name, implementation] of entriesOf("wirePorts", ports)) wiringOf(name).wired = implementation;
}

/** The scope for `withPorts`. A whole set of fakes starts afresh; anything else is laid over the caller's scope. */
function scopeWith(ports: Implementations): PortsScope {
  const entries = entriesOf("withPorts", ports);
  const parent = currentScope();
  const test = testPortsOf(ports);
  if (!test) {
    const given = new Map(entries);
    return { parent, given, host: parent?.host, isReal: parent?.isReal ?? false };
  }
  const { host } = test;
  const given = new Map(entries.filter(([name, value]) => value !== Reflect.get(host.ports, name)));
  return { parent, given, host, isReal: test.isReal };
}

/**
 * Runs `fn`, and all that it starts, with these implementations in place of the usual ones, and gives its
 * result. With all of `createFakePorts()`, it is a test's scope for any runner.
 */
export function withPorts<T>(ports: Implementations, fn: () => T): T {
  if (typeof fn !== "function") throw new TypeError("withPorts takes the ports, and then a function to run.");
  return runInScope(scopeWith(ports), fn);
}
