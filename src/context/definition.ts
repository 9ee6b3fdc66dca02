import { type PortDefinition, testPortsOf } from "../scope/context-port.js";
import { currentScope, runningHosts, type Scope } from "../scope/index.js";

/** The scope of a `withPorts`. */
export interface PortsScope extends Scope {
  /** The implementations that it was given, by name. */
  readonly given: ReadonlyMap<string, object>;
}

interface Wiring {
  wired: object | undefined;
}

/** A bundler may give one process several copies of this module, and `wirePorts` must reach them all. */
const WIRINGS = Symbol.for("stillport.wirings");

/** Where `wirePorts` keeps the implementation for a name, whether or not the port is defined yet. */
export function wiringOf(name: string): Wiring {
  const wirings = ((globalThis as { [WIRINGS]?: Map<string, Wiring> })[WIRINGS] ??= new Map());
  return wirings.get(name) ?? wirings.set(name, { wired: undefined }).get(name)!;
}

const isOutsideTests = (scope: Scope | undefined): boolean =>
  !scope || (!scope.host && "given" in scope && isOutsideTests(scope.parent));

/** Whether the caller is in no test's scope although a Stillport test is running. */
export function isScopeLost(): boolean {
  return runningHosts().size > 0 && isOutsideTests(currentScope());
}

/** Fails every running test, since any of them may be the caller's, and gives the problem. */
export function reportLost(label: string): Error {
  return [...runningHosts()].map((host) => testPortsOf(host.ports)!.reportLost(label))[0]!;
}

/** Tells the running tests if `scope` belongs to one that has ended. */
function noteIfBorrowed(scope: Scope, name: string): void {
  const { parent, host, test, isReal } = scope;
  if (parent) return noteIfBorrowed(parent, name);
  const running = runningHosts();
  if (!test || !host || isReal || running.has(host)) return;
  for (const other of running) testPortsOf(other.ports)!.noteBorrowed(name, test.name);
}

/** One port: its name, and which implementation a caller gets. */
export class Definition implements PortDefinition {
  readonly name: string;
  readonly isBuiltIn: boolean;
  /** Whether it has handed out an instance or an early result. Only then do its calls look through their arguments. */
  hasInstances = false;
  readonly #wiring: Wiring;
  readonly #create: (() => object) | undefined;
  readonly #given: object | undefined;
  #created: object | undefined;

  constructor(name: string, source: { real?: object; create?: () => object; isBuiltIn?: boolean }) {
    this.name = name;
    this.isBuiltIn = source.isBuiltIn ?? false;
    this.#wiring = wiringOf(name);
    this.#given = source.real;
    this.#create = source.create;
  }

  /** A lazy port has none even once it is constructed, so that no test depends on those before it. */
  get shape(): object | undefined {
    return this.#given;
  }

  get hasReal(): boolean {
    return (this.existing ?? this.#create) !== undefined;
  }

  /** The real implementation, if it exists already. */
  get existing(): object | undefined {
    return this.#wiring.wired ?? this.#given ?? this.#created;
  }

  /** The real implementation, constructed if need be. Undefined if the port is not wired. */
  available(): object | undefined {
    const { existing } = this;
    if (existing || !this.#create) return existing;
    if (!this.isBuiltIn && isScopeLost()) throw reportLost(this.name);
    return (this.#created = this.#create());
  }

  real(): object {
    const real = this.available();
    if (real) return real;
    throw new Error(
      `The port "${this.name}" was used before it was wired. ` +
        `Call wirePorts({ ${this.name}: … }) from "stillport/context" when the program starts. ` +
        `In a test, import \`test\` from "stillport/vitest", or use withPorts(createFakePorts(), …).`,
    );
  }

  /** What the scope has in place of the real implementation, if anything. The innermost scope wins. */
  inScope(innermost: Scope): object | undefined {
    const { host } = innermost;
    for (let scope: Scope | undefined = innermost; scope && scope.host === host; scope = scope.parent) {
      const given = (scope as Partial<PortsScope>).given?.get(this.name);
      if (given) return given;
    }
    if (!host) return undefined;
    noteIfBorrowed(innermost, this.name);
    return this.isBuiltIn
      ? (host.ports as Record<string, object>)[this.name]
      : testPortsOf(host.ports)!.standIn(this);
  }
}
