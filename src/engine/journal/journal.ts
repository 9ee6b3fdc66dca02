import { inspect } from "node:util";
import { checkFields, either, FLAG, FUNCTION, listOf, RECORD } from "../../options/index.js";
import type { Call } from "../pipeline/call.js";
import type { Engine } from "../pipeline/engine.js";
import { type Fault, methodOf, Port } from "../pipeline/port.js";
import { describeProblems, type Problem } from "../pipeline/problems.js";
import { ENGINE } from "../values/brand.js";
import { isObject } from "../values/objects.js";
import type { AnyConstructor, AnyFunction, Controls } from "./controls.js";
import type { Given, StubArguments } from "./given.js";
import { MethodControls, MethodScripts } from "./method-script.js";
import { Recording } from "./recording.js";
import { MissingMembers } from "./stub.js";
import { timeline, type TimelineOptions } from "./timeline.js";

/** What explorers should try on a port. */
export interface StubOptions {
  /** The ways in which a call can really fail, for explorers to try in place of their generic fault. */
  readonly faults?: readonly Fault[] | ((call: Call) => readonly Fault[]);
  /** Its calls cross a network, so explorers also leave each one unanswered. */
  readonly remote?: boolean;
}

/** How an object is recorded. */
export interface RecordOptions extends StubOptions {
  /** It is a real client: its calls use the real platform, may leave the machine, and hold the clock. */
  readonly real?: boolean;
}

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

const STUB_OPTIONS = { remote: FLAG, faults: either(listOf(RECORD), FUNCTION) };
const RECORD_OPTIONS = { real: FLAG, ...STUB_OPTIONS };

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
  checkFields(`The options of the port "${name}"`, options, isStub ? STUB_OPTIONS : RECORD_OPTIONS);
  const { faults, remote = false, real = false } = options;
  const port = new Port(engine, name, {
    isUsers: true,
    isRemote: remote,
    ...(faults && { faults: typeof faults === "function" ? faults : () => faults }),
  });
  const missing = isStub ? (recording: Recording) => new MissingMembers(recording) : undefined;
  return new Recording(port, real, missing).root(target as object | undefined);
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
  const journal: Journal = {
    record: (name, target, options) => createPort(engine, "record", name, target, options) as typeof target,
    stub: Object.assign(stub, { partial: stub }) as Stub,
    on: (fn: unknown) => controlsOf(engine, fn) as never,
    get calls() {
      if (callsMade !== engine.callsMade) [calls, callsMade] = [[...engine.calls], engine.callsMade];
      return calls;
    },
    settled() {
      let ended = 0;
      return engine.time.runUntil(() => {
        while (engine.calls[ended]?.outcome) ended++;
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
  return Object.defineProperty(journal, ENGINE, { value: engine });
}
