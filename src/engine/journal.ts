import { inspect } from "node:util";
import type { Call } from "./call.js";
import type { AnswerOf, AnyFunction, Controls } from "./controls.js";
import type { Engine } from "./engine.js";
import { MethodScript } from "./method-script.js";
import { type Fault, methodOf, Port } from "./port.js";
import { describeProblems, type Problem } from "./problems.js";
import { record } from "./record.js";
import type { Recording } from "./users-function.js";
import { timeline, type TimelineOptions } from "./timeline.js";

export interface StubOptions {
  /** The ways in which a call can really fail, for explorers to try in place of their generic fault. */
  readonly faults?: readonly Fault[] | ((call: Call) => readonly Fault[]);
  /** Its calls cross a network, so explorers also leave each one unanswered. */
  readonly remote?: boolean;
  /** Its `async` methods start at once and only answer on a later turn: for one that must begin before the caller's next line. */
  readonly immediate?: boolean;
}

export interface RecordOptions extends StubOptions {
  /** It does real I/O: its calls start at once, and virtual time stands still while they are in flight. */
  readonly real?: boolean;
}

/** The members that a stub is given. A group of methods, such as `db.users`, may be partial too. */
export type Given<T> = T extends AnyFunction
  ? T
  : {
      [K in keyof T]?: NonNullable<T[K]> extends AnyFunction
        ? GivenMethod<NonNullable<T[K]>>
        : T[K] | GivenGroup<T[K]>;
    };

// Where the looser form covers the method, it stands alone, so that parameters need no annotations.
type GivenMethod<F> = F extends AnswerOf<F> ? AnswerOf<F> : F | AnswerOf<F>;

type GivenGroup<T> = T extends readonly unknown[]
  ? never
  : T extends object
    ? [Extract<T[keyof T], object>] extends [never]
      ? never
      : Given<T>
    : never;

/** Every call to every port, in order, and the place to script them. */
export interface Journal {
  /** Gives `target` back with its calls recorded and open to scripts. It keeps its type, state and `this`. */
  record<T extends object>(name: string, target: T, options?: RecordOptions): T;
  /** Stands in for an interface. A call to a method that is neither given nor scripted is a problem. */
  stub<T extends object>(name: string, given?: Given<NoInfer<T>>, options?: StubOptions): T;
  /** Scripts a method of a fake, a stub or a recorded object, and reads its calls. */
  on<F extends AnyFunction>(method: F): Controls<F>;
  /** The calls so far, in the order in which they started. */
  readonly calls: readonly Call[];
  /** One line for each call, in virtual time, with secrets masked. The same run gives the same text. */
  timeline(options?: TimelineOptions): string;
  /** Throws all the problems at once, if there are any. The fixture calls it when a test ends. */
  verify(): void;
  /** Gives the problems and forgets them, for a test that expects one. */
  takeProblems(): Problem[];
}

const ENGINE = Symbol.for("stillport.engine");

/** The engine behind a journal. */
export function engineOf(journal: unknown): Engine | undefined {
  return (journal as { [ENGINE]?: Engine } | null | undefined)?.[ENGINE];
}

function recording(engine: Engine, name: string, options: RecordOptions, isStub: boolean): Recording {
  if (typeof name !== "string" || name === "") {
    throw new TypeError('A port needs a name for the journal, as in journal.record("repo", repo).');
  }
  const { faults, remote = false, real = false, immediate = false, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new TypeError(
      `The port "${name}" has no option "${unknown}". It takes real, immediate, remote, faults.`,
    );
  const port = new Port(engine, name, {
    isUsers: true,
    isRemote: remote,
    ...(faults && { faults: typeof faults === "function" ? faults : () => faults }),
  });
  return { port, isReal: real, isImmediate: immediate, isStub };
}

export function createJournal(engine: Engine): Journal {
  let calls: readonly Call[] = [];
  const journal: Journal = {
    record: (name, target, options = {}) => record(recording(engine, name, options, false), target),
    stub: <T>(name: string, given: unknown = {}, options: StubOptions = {}) =>
      record(recording(engine, name, options, true), given as object) as T,
    on<F>(fn: F) {
      const method = methodOf(fn);
      if (!method) {
        throw new TypeError(
          `journal.on takes a method of a fake, a stub or a recorded object, and was given ${inspect(fn, { depth: -1 })}. ` +
            "Record the object first, and use what journal.record(name, object) gives back. A member that is a class's instance may need recording on its own.",
        );
      }
      if (method.port.engine !== engine) {
        throw new TypeError(
          `${method.label} belongs to another journal. Use the journal that made or recorded it.`,
        );
      }
      return (method.script ??= new MethodScript(method)) as unknown as Controls<F>;
    },
    get calls() {
      if (calls.length !== engine.calls.length) calls = [...engine.calls];
      return calls;
    },
    timeline: (options) => timeline(engine.calls, options),
    verify() {
      engine.isAttended = true;
      const problems = engine.problems.list();
      if (problems.length > 0) throw new Error(describeProblems(problems));
    },
    takeProblems: () => engine.problems.take(),
  };
  return Object.defineProperty(journal, ENGINE, { value: engine });
}
