import {
  originOf,
  replaceOwnMembers,
  type PortDefinition,
  type TestPorts,
} from "../../scope/context-port.js";
import type { Engine } from "../pipeline/engine.js";
import { Port } from "../pipeline/port.js";
import type { AnswerOf, AnyConstructor, AnyFunction } from "./controls.js";
import { targetOf } from "./forwarding.js";
import type { Given } from "./given.js";
import { overEarlier, overReal } from "./partial-fake.js";
import { Recording } from "./recording.js";
import { Unprovided, UnprovidedMembers } from "./unprovided.js";
import { type RecordOptions, traitsOf } from "./users-port.js";

/** The members of `T`, without its call and construct signatures. */
type Members<T> = Given<{ [K in keyof T]: T[K] }, false, true>;

/** A fake for the port `T`: all of it, or some of its members. */
export type Provided<T> = T extends AnyConstructor
  ? (new (...args: ConstructorParameters<T>) => Given<InstanceType<T>, false>) | Members<T>
  : T extends AnyFunction
    ? AnswerOf<T> | T | ([keyof T] extends [never] ? never : Members<T>)
    : T | Given<T, false, true>;

/** One defined port in one test. Its calls and scripts outlast a change of fake. */
interface Slot {
  readonly definition: PortDefinition;
  readonly recording: Recording;
  readonly unprovided: UnprovidedMembers;
  fake: object | undefined;
  /** It is the real implementation. */
  isItself: boolean;
  options: RecordOptions;
  standIn: object;
}

/** What the test has assigned to a port that has no fake yet, if anything. */
function assignedTo({ standIn }: Slot): object | undefined {
  const target = targetOf(standIn);
  return target instanceof Unprovided && Object.keys(target).length > 0 ? target : undefined;
}

/** What one test has in place of the ports from `definePort`. */
export class ProvidedPorts implements TestPorts {
  readonly host: Engine;
  readonly #slots = new Map<string, Slot>();
  #hasBorrowed = false;
  #hasRepeated = false;

  constructor(engine: Engine) {
    this.host = engine;
  }

  get isReal(): boolean {
    return this.host.isReal;
  }

  standIn(definition: PortDefinition): object {
    const known = this.#slotOf(definition);
    if (known) return known.standIn;
    const slot = this.#open(definition);
    if (this.isReal && definition.hasReal) this.#fill(slot, definition.real(), { real: true }, true);
    return slot.standIn;
  }

  isProvided(definition: PortDefinition): boolean {
    return this.#slots.get(definition.name)?.fake !== undefined;
  }

  usesReal(definition: PortDefinition): boolean {
    return this.#slots.get(definition.name)?.isItself === true;
  }

  provide(port: unknown, fake: unknown, options?: RecordOptions): void {
    const origin = originOf(port);
    if (!origin?.isRoot)
      throw new TypeError(
        "journal.provide takes a port itself, as definePort gave it. " +
          "Use journal.on for one of its methods, and journal.record for an object that is passed as a parameter.",
      );
    const { definition } = origin;
    const { name } = definition;
    if (definition.isBuiltIn)
      throw new TypeError(
        `${name} is a built-in port, and this test has its fake already. To use another, call withPorts({ ${name}: … }, fn).`,
      );
    if (fake !== port && (Object(fake) !== fake || fake instanceof Promise))
      throw new TypeError(`journal.provide(${name}, …) takes an object, a function or a class as the fake.`);
    const slot = this.#slotOf(definition) ?? this.#open(definition);
    const own = replaceOwnMembers(fake as object, name, () => undefined);
    const isItself = fake === port || fake === definition.existing;
    const given = isItself
      ? definition.real()
      : overReal(overEarlier(own, slot.fake ?? assignedTo(slot)), definition.shape);
    if (options !== undefined) slot.options = options;
    this.#fill(slot, given, slot.options, isItself);
    slot.fake = given;
  }

  reportLost(label: string): Error {
    return this.host.problems.report(
      "real",
      `${label} was used outside any test's scope while a test was running, so it was refused. ` +
        "The scope is lost in a callback of something that is older than the test, such as an emitter, a server, a pool or a timer. " +
        "Create that inside the test, or wrap the callback: AsyncResource.bind(callback) in the test, or withPorts(ports, callback).",
    );
  }

  reportAwaitedEarly(label: string): Error {
    return this.host.problems.report(
      "real",
      `What ${label} gave was awaited at import or in beforeAll, so it is real, and its use in this test was refused. ` +
        "Make that result a port of its own with definePort, or make the call in the test.",
    );
  }

  noteRepeated(label: string): void {
    if (this.#hasRepeated) return;
    this.#hasRepeated = true;
    this.host.addHint(
      () =>
        `${label} was called at import or in beforeAll, and again for this test when its result was used. ` +
        "If it needs an answer, script it, give the port a fake, or make its result a port of its own with definePort.",
    );
  }

  noteBorrowed(name: string, test: string): void {
    if (this.#hasBorrowed) return;
    this.#hasBorrowed = true;
    this.host.addHint(
      () =>
        `While this test ran, the port ${name} was used in the scope of "${test}", which had ended, so this test's fakes did not see it. ` +
        "That test left work running, or created a queue, a pool or an emitter that runs this test's callbacks. " +
        "Create it in each test, or wrap the callback with AsyncResource.bind.",
    );
  }

  #slotOf(definition: PortDefinition): Slot | undefined {
    const slot = this.#slots.get(definition.name);
    if (!slot || slot.definition === definition) return slot;
    throw this.host.problems.report(
      "unsupported",
      `Two ports are named "${definition.name}", and this test uses both. Give each definePort a name of its own. ` +
        "If their module was loaded twice, as after vi.resetModules(), import the port again too.",
    );
  }

  #open(definition: PortDefinition): Slot {
    const { name, shape } = definition;
    let unprovided!: UnprovidedMembers;
    const recording = new Recording(
      new Port(this.host, name, traitsOf("record", name, {})),
      false,
      (owner) => (unprovided = new UnprovidedMembers(owner, shape)),
    );
    const standIn = recording.root(typeof shape === "object" ? new Unprovided() : undefined);
    const slot = {
      definition,
      recording,
      unprovided,
      fake: undefined,
      isItself: false,
      options: {},
      standIn,
    };
    this.#slots.set(name, slot);
    return slot;
  }

  #fill(slot: Slot, fake: object, options: RecordOptions, isItself: boolean): void {
    slot.isItself = isItself;
    const { definition, recording, unprovided } = slot;
    // The port keeps its methods, with their scripts, whatever it is made to be.
    const { isReal } = Object.assign(recording.port.traits, traitsOf("record", definition.name, options));
    Object.assign(recording, { isReal });
    const isWhole = (unprovided.isWhole = isItself || isReal === true);
    const standIn = (slot.standIn = recording.root(fake));
    if (typeof fake === "function" || typeof definition.shape === "object" || isWhole) return;
    // Only members were given, so a call of the port itself stays a stub's.
    slot.standIn = new Proxy(unprovided.at(""), {
      get: (stub, key) => Reflect.get(key in fake ? standIn : stub, key) as unknown,
      set: (_stub, key, value) => Reflect.set(standIn, key, value),
      ownKeys: () => Reflect.ownKeys(standIn),
      has: (_stub, key) => key in standIn,
      getOwnPropertyDescriptor: (_stub, key) => Reflect.getOwnPropertyDescriptor(standIn, key),
    });
    recording.border.add(slot.standIn, fake);
  }
}
