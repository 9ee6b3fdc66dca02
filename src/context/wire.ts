import type { Ports } from "../ports/index.js";
import { type Origin, originOf, replaceOwnMembers, testPortsOf } from "../scope/context-port.js";
import { currentScope, type Scope } from "../scope/index.js";
import { runInScope } from "../scope/storage.js";
import { checkImplementation } from "./define.js";
import { type Definition, type PortsScope, wiringOf } from "./definition.js";

/** Implementations by the names of their ports: built-in ones, and those given to `definePort`. */
type Implementations = Partial<Ports> | (Partial<Ports> & Readonly<Record<string, object | undefined>>);

/** `value`, with what it holds of the port `name` fixed to what that stands for in `scope`. */
function settled(name: string, value: object, scope: Scope | undefined): object {
  const current = (member: Origin): object => {
    const definition = member.definition as Definition;
    return member.within((scope && definition.inScope(scope)) ?? definition.real());
  };
  const origin = originOf(value);
  if (!origin) return replaceOwnMembers(value, name, current);
  return origin.definition.name === name ? current(origin) : value;
}

function isPortItself(name: string, value: unknown): boolean {
  const origin = originOf(value);
  return origin?.isRoot === true && origin.definition.name === name;
}

function entriesOf(caller: string, ports: Implementations): [string, object][] {
  if (typeof ports !== "object" || ports === null || Array.isArray(ports) || originOf(ports))
    throw new TypeError(`${caller} takes implementations by name, as in ${caller}({ email: … }).`);
  return (
    Object.entries(ports)
      // A port that is given as its own implementation stays as it is.
      .filter(([name, value]) => value !== undefined && !isPortItself(name, value))
      .map(([name, value]) => [name, checkImplementation(name, value)])
  );
}

/** Sets the real implementations of ports for the whole process. Stillport's tests keep their fakes. */
export function wirePorts(ports: Implementations): void {
  for (const [name, implementation] of entriesOf("wirePorts", ports))
    wiringOf(name).wired = settled(name, implementation, undefined);
}

/** The scope for `withPorts`. A whole set of fakes starts afresh; anything else is laid over the caller's scope. */
function scopeWith(ports: Implementations): PortsScope {
  const parent = currentScope();
  const entries = entriesOf("withPorts", ports);
  const test = testPortsOf(ports);
  const given = new Map<string, object>();
  for (const [name, value] of entries)
    if (!test || value !== Reflect.get(test.host.ports, name)) given.set(name, settled(name, value, parent));
  return { parent, given, host: (test ?? parent)?.host, isReal: (test ?? parent)?.isReal ?? false };
}

/**
 * Runs `fn`, and all that it starts, with these implementations in place of the usual ones, and gives its
 * result. With all of `createFakePorts()`, it is a test's scope for any runner.
 */
export function withPorts<T>(ports: Implementations, fn: () => T): T {
  if (typeof fn !== "function") throw new TypeError("withPorts takes the ports, and then a function to run.");
  return runInScope(scopeWith(ports), fn);
}
