/** What context ports and a test's journal know of each other. It imports no Node module. */
import { type ScopeHost, SHARED } from "./index.js";

/** Marks a journal; the value is its `TestPorts`. */
export const TEST_PORTS: unique symbol = Symbol.for("stillport.testPorts");

/** A context port, as a test sees it. */
export interface PortDefinition {
  readonly name: string;
  readonly isBuiltIn: boolean;
  /** The real implementation, if there is one that need not be constructed first. */
  readonly shape: object | undefined;
  /** The real implementation, if it exists already. */
  readonly existing: object | undefined;
  /** It was defined or wired with an implementation. */
  readonly hasReal: boolean;
  /** The real implementation. It constructs a lazy one, and throws if there is none. */
  real(): object;
}

/** Where a context port, or a member of one, comes from. */
export interface Origin {
  readonly definition: PortDefinition;
  /** It is the port itself. */
  readonly isRoot: boolean;
  /** What it stands for in one implementation of the port. */
  within(implementation: object): object;
}

/** One test's side of every context port. */
export interface TestPorts {
  readonly host: ScopeHost;
  /** The test asked for real things. */
  readonly isReal: boolean;
  /** What stands in for a defined port in this test. */
  standIn(definition: PortDefinition): object;
  isProvided(definition: PortDefinition): boolean;
  /** Whether the test has asked for the port's real implementation. */
  usesReal(definition: PortDefinition): boolean;
  /** Reports a use of what the call `label` was awaited for before the tests, and gives the problem. */
  reportAwaitedEarly(label: string): Error;
  /** Notes, in case this test fails, that the call `label` is one from before the tests that is being made again. */
  noteRepeated(label: string): void;
  /** Reports that `label` was used in no scope while this test ran, and gives the problem. */
  reportLost(label: string): Error;
  /** Notes, in case this test fails, that a port was used in the scope of a test that had ended. */
  noteBorrowed(name: string, test: string): void;
}

/** It asks `value` nothing, since a client that makes its members up would answer. */
export function originOf(value: unknown): Origin | undefined {
  return SHARED.origins.get(value as object) as Origin | undefined;
}

/**
 * A spread of a port holds the port's own members, which would lead back to themselves if it became the
 * implementation. This gives `literal` with each one replaced, or left out if `replace` gives undefined.
 */
export function replaceOwnMembers(
  literal: object,
  name: string,
  replace: (member: Origin) => object | undefined,
  depth = 3,
): object {
  if (depth === 0 || Object.getPrototypeOf(literal) !== Object.prototype) return literal;
  const fields = Object.getOwnPropertyDescriptors(literal);
  let hasChanged = false;
  for (const [key, field] of Object.entries(fields)) {
    const value = field.value as object;
    if (Object(value) !== value) continue;
    const origin = originOf(value);
    if (!origin) field.value = replaceOwnMembers(value, name, replace, depth - 1);
    else if (origin.definition.name === name) field.value = replace(origin);
    if (!field.value) delete fields[key];
    hasChanged ||= field.value !== value;
  }
  return hasChanged ? Object.defineProperties({}, fields) : literal;
}

/** The `TestPorts` of a set of fakes. */
export function testPortsOf(ports: object): TestPorts | undefined {
  return (ports as { journal?: { [TEST_PORTS]?: TestPorts } }).journal?.[TEST_PORTS];
}

/** Objects that have methods, and are data all the same. */
const DATA =
  /^\[object (?:\w*Array|ArrayBuffer|Date|RegExp|URL|URLSearchParams|Headers|Error|Map|Set|Promise|CryptoKey|KeyObject)]$/;

/** Whether it is a proxy that makes its members up as they are asked for, as an RPC client is. */
function answersAnyName(value: object): boolean {
  try {
    return Reflect.get(value, "anyName") !== undefined;
  } catch {
    return true;
  }
}

function hasInheritedMethod(value: object): boolean {
  const owner = Object.getPrototypeOf(value) as object | null;
  if (!owner || !Object.getPrototypeOf(owner)) return false;
  const isMethod = ([key, member]: [string, PropertyDescriptor]): boolean =>
    key !== "constructor" && typeof member.value === "function";
  return Object.entries(Object.getOwnPropertyDescriptors(owner)).some(isMethod) || hasInheritedMethod(owner);
}

/** Searches an object's fields, at any depth. No getter is run, so one counts as a function. */
function reachesFunction(root: object): boolean {
  const found = new Set<object>([root]);
  for (const value of found) {
    if (typeof value === "function") {
      if (originOf(value) || !(Object.getOwnPropertyDescriptor(value, "prototype")?.value instanceof Error))
        return true;
      continue;
    }
    if (DATA.test(Object.prototype.toString.call(value))) continue;
    // First, because listing a stand-in's keys makes a stub for each.
    if (hasInheritedMethod(value)) return true;
    const keys = Object.keys(value);
    if (keys.length === 0 && answersAnyName(value)) return true;
    for (const key of keys) {
      if (Object.getOwnPropertyDescriptor(value, key)?.get) return true;
      const field: unknown = Reflect.get(value, key);
      if (Object(field) === field) found.add(field as object);
    }
  }
  return false;
}

/** Each object is searched once, so reading a large constant costs no more than a small one. */
const searched = new WeakMap<object, boolean>();

/**
 * Whether a member of a port can do something: it is a function, or an object from which one can be
 * reached. Anything else, and an error class, is a constant.
 */
export function hasBehaviour(value: unknown): value is object {
  if (Object(value) !== value) return false;
  const member = value as object;
  return searched.get(member) ?? searched.set(member, reachesFunction(member)).get(member)!;
}
