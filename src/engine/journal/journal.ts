import { inspect } from "node:util";
import { TEST_PORTS } from "../../scope/context-port.js";
import type { Call } from "../pipeline/call.js";
import type { Engine } from "../pipeline/engine.js";
import { methodOf, Port } from "../pipeline/port.js";
import { describeProblems, type Problem } from "../pipeline/problems.js";
import { ENGINE } from "../values/brand.js";
import { withGetter } from "../values/getter.js";
import { isObject } from "../values/objects.js";
import type { AnyConstructor, AnyFunction, Controls } from "./controls.js";
import type { Given, StubArguments } from "./given.js";
import { MethodControls, MethodScripts } from "./method-script.js";
import { type Provided, ProvidedPorts } from "./provided.js";
import { Recording } from "./recording.js";
import { MissingMembers } from "./stub.js";
import { timeline, type TimelineOptions } from "./timeline.js";
import { type RecordOptions, type StubOptions, traitsOf } from "./users-port.js";

export type { RecordOptions, StubOptions };

/** `journal.stub`. */
export interface Stub {
  /**
   * Stands in for an interface, a function or a class. Its data must be given. A call to a method that is
   * neither given nor scripted is a problem.
   */
  <T extends object>(name: string, ...rest: StubArguments<NoInfer<T>, StubOptions>): T;
  /** The same for a large type, such as an SDK's: data may be left out. Reading what was left out is a problem. */
  partial<T extends object>(name: string, given?: Given<NoInfer<T>, false>, options?: StubOptions): T;
}

/** Every call to every port, in order, and the place to script them. */
export interface Journal {
  /** Gives an object, function or class back with its calls recorded and open to scripts. It keeps its type and state. */
  record<T extends object>(name: string, target: T, options?: RecordOptions): T;
  readonly stub: Stub;
  /**
   * Gives a port from `definePort` a fake for this test, whole or in part, and gives the port back. Methods
   * that are left out stay stubs, and constants stay real. Give it the port itself to use the real thing.
   */
  provide<T extends object>(port: T, fake: Provided<NoInfer<T>>, options?: RecordOptions): T;
  /** Scripts a method of a fake, a stub or a recorded object, and reads its calls. */
  on<F extends AnyFunction>(method: F): Controls<F>;
  /** Scripts what `new` gives for a stubbed or recorded class. */
  on<C extends AnyConstructor>(
    constructor: C,
  ): Controls<(...args: ConstructorParameters<C>) => InstanceType<C>>;
  /** The calls so far, in the order in which they started. */
  readonly calls: readonly Call[];
  /** Moves time until every call has ended: for work that the code starts and does not wait for. */
  settled(): Promise<void>;
  /** One line for each call, in virtual time, with secrets masked. The same run gives the same text. */
  timeline(options?: TimelineOptions): string;
  /** Throws all the problems at once, if there are any. The fixture calls it when a test ends. */
  verify(): void;
  /** Gives the problems and forgets them, for a test that expects one. */
  takeProblems(): Problem[];
}

/** The engine behind a journal. */
export function engineOf(journal: unknown): Engine | undefined {
  return (journal as { [ENGINE]?: Engine } | null | undefined)?.[ENGINE];
}

/** Makes a user's port. A stub's `target` is what it was given, and may be left out. */
export function createPort(
  engine: Engine,
  kind: "record" | "stub",
  name: string,
  target: unknown,
  options: RecordOptions = {},
): object {
  if (typeof name !== "string" || name === "")
    throw new TypeError('A port needs a name for the journal, as in journal.record("repo", repo).');
  const isStub = kind === "stub";
  if (!isObject(target) && typeof target !== "function" && !(isStub && target === undefined))
    throw new TypeError(
      `journal.${kind}("${name}", …) takes an object or a function, and was given ${inspect(target)}.`,
    );
  const port = new Port(engine, name, traitsOf(kind, name, options));
  const missing = isStub ? (recording: Recording) => new MissingMembers(recording) : undefined;
  return new Recording(port, options.real ?? false, missing).root(target as object | undefined);
}

function controlsOf(engine: Engine, fn: unknown): MethodControls {
  const method = methodOf(fn);
  if (!method) {
    throw new TypeError(
      `journal.on takes a method of a fake, a stub or a recorded object, and was given ${inspect(fn, { depth: -1 })}. ` +
        "Record the object first, and use what journal.record(name, object) gives back.",
    );
  }
  if (method.port.engine !== engine)
    throw new TypeError(
      `${method.label} belongs to another journal. Use the journal that made or recorded it.`,
    );
  return new MethodControls(method.scriptWith((owner) => new MethodScripts(owner)));
}

export function createJournal(engine: Engine): Journal {
  let calls: readonly Call[] = [];
  let callsMade = 0;
  const stub = (name: string, given?: unknown, options?: StubOptions): object =>
    createPort(engine, "stub", name, given, options);
  const provided = new ProvidedPorts(engine);
  const methods: Omit<Journal, "calls"> = {
    record: (name, target, options) => createPort(engine, "record", name, target, options) as typeof target,
    stub: Object.assign(stub, { partial: stub }) as Stub,
    provide(port, fake, options) {
      provided.provide(port, fake, options);
      return port;
    },
    on: (fn: unknown) => controlsOf(engine, fn) as never,
    settled() {
      let ended = 0;
      return engine.time.runUntil(() => {
        while (engine.calls[ended]?.outcome ?? engine.calls[ended]?.details.isBackground) ended++;
        return ended >= engine.calls.length;
      });
    },
    timeline: (options) => timeline(engine.calls, options),
    verify() {
      engine.attach({});
      const problems = engine.problems.list();
      if (problems.length > 0) throw new Error(describeProblems(problems));
    },
    takeProblems: () => engine.problems.take(),
  };
  const journal = withGetter(methods, "calls", () => {
    if (callsMade !== engine.callsMade) [calls, callsMade] = [[...engine.calls], engine.callsMade];
    return calls;
  });
  return Object.defineProperties(journal, { [ENGINE]: { value: engine }, [TEST_PORTS]: { value: provided } });
}
