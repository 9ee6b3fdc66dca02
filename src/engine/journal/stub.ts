import type { Entry } from "../pipeline/call.js";
import type { Leftover, Problem } from "../pipeline/problems.js";
import { MOCK_PROTOCOL } from "../pipeline/recorded-function.js";
import { showCall } from "../pipeline/show-call.js";
import { captureStack } from "../text/call-site.js";
import { count } from "../text/words.js";
import { METHOD, PORT } from "../values/brand.js";
import { forwarding, isProbed, type Key, memberName } from "./forwarding.js";
import type { MethodScripts } from "./method-script.js";
import type { Recording } from "./recording.js";

const MOST_CONDITIONS = 3;

interface Missing {
  readonly proxy: object;
  /** Where the code first read it, until it is used as a method or a group. */
  unusedRead: { stack?: string } | undefined;
  /** It has been called, scripted or asserted on. */
  isFunction: boolean;
}

function unanswered(args: unknown[], call: Entry): unknown {
  const { label, port, calls } = call.owner;
  const scripts = call.owner.scripts as MethodScripts | undefined;
  const used = scripts?.answers.matching(args, scripts.bucketsOf(args))[0]?.script.used ?? 0;
  const others = scripts?.answers.routes.slice(-MOST_CONDITIONS).map(({ rule }) => rule.label()) ?? [];
  const fix = `journal.on(${label}).resolves(…) or .returns(…)`;
  const error =
    used > 0
      ? port.engine.problems.report(
          "exhausted",
          `${showCall(call)} came after its script of ${count(used, "answer")} ran out. Add one with ${fix}, or find the extra call.`,
        )
      : port.engine.problems.report(
          "unscripted",
          `${showCall(call)} has no answer.${others.length > 0 ? ` There are answers for ${others.join(", ")}.` : ""} Script one with ${fix}, or give the method to journal.stub or journal.provide.`,
        );
  if (calls.at(-2)?.isAsync) return Promise.reject(error);
  throw error;
}

/**
 * The members that a stub was not given. Each may turn out to be a method, a class, or a group, as `users`
 * is in `db.users.find`. One that is read and is none of those was wanted as data, which is a problem.
 */
export class MissingMembers implements Leftover {
  readonly #recording: Recording;
  readonly #byPath = new Map<string, Missing>();
  /** The names of the members that have been read, by their owner's path. */
  readonly #names = new Map<string, string[]>();

  constructor(recording: Recording) {
    this.#recording = recording;
    recording.port.engine.problems.watch(this);
  }

  /** The member `key` of the group at `path`, which users hold as `_standIn`. */
  read(path: string, key: Key, _standIn?: object): object | undefined {
    if (typeof key === "symbol" || isProbed(key)) return undefined;
    const name = memberName(path, key);
    if (!this.#byPath.has(name) && !this.#names.get(path)?.push(key)) this.#names.set(path, [key]);
    return this.at(name);
  }

  /** The members of the group at `path` that are in use, which a spread keeps. */
  keysAt(path: string): string[] {
    return this.#names.get(path)?.filter((key) => !this.#byPath.get(memberName(path, key))!.unusedRead) ?? [];
  }

  at(path: string): object {
    return (this.#byPath.get(path) ?? this.#byPath.set(path, this.#create(path)).get(path)!).proxy;
  }

  problems(): Problem[] {
    return [...this.#byPath].flatMap(([path, { unusedRead }]) => {
      if (!unusedRead) return [];
      const problem = this.#notGiven(
        path,
        "was read and never called, so the code took it for data, and it read as true",
      );
      return [
        Object.assign(problem, { stack: unusedRead.stack?.replace(/.*/, `Problem: ${problem.message}`) }),
      ];
    });
  }

  dismiss(): void {
    for (const missing of this.#byPath.values()) missing.unusedRead = undefined;
  }

  #notGiven(path: string, event: string): Problem {
    const { label, port } = this.#recording.method(path);
    return port.engine.problems.create(
      "not-given",
      `${label} ${event}. The stub was not given it: pass its value to journal.stub, even if that is undefined. ` +
        `If it is a method that this test does not need, say so with expect(${label}).not.toHaveBeenCalled().`,
    );
  }

  #create(path: string): Missing {
    const recording = this.#recording;
    const { port } = recording;
    const method = recording.method(path);
    const instances = new WeakSet<object>();
    const asFunction = <T>(result: T): T => {
      missing.isFunction = true;
      missing.unusedRead = undefined;
      return result;
    };
    const target = Object.defineProperty(() => {}, "name", { value: method.label });
    const coerce = (): string => {
      missing.unusedRead = undefined;
      // Printers ask any function for its name. Reading it is no use of its owner, which is still reported.
      if (!path || /(?:^|\.)name$/.test(path)) return `[${method.label}]`;
      throw port.engine.problems.add(this.#notGiven(path, "was used as text or a number"));
    };
    const get = (key: Key): unknown => {
      if (key === PORT) return path ? undefined : port;
      if (key === METHOD) return asFunction(method);
      if (key === Symbol.toPrimitive) return coerce;
      if (key === Symbol.hasInstance) return asFunction((value: object) => instances.has(value));
      if (Object.hasOwn(MOCK_PROTOCOL, key)) return asFunction(Reflect.get(MOCK_PROTOCOL, key, proxy));
      if (typeof key === "symbol" || key in Object.prototype) return Reflect.get(target, key);
      // A function's own parts are everyday names for members too, and the stub itself may be an object.
      const isCalling = key === "call" || key === "apply" || key === "bind";
      if (isCalling && (path || method.scripts)) return asFunction(target[key]);
      if (key === "name" || key === "length") return missing.isFunction ? target[key] : this.read(path, key);
      if (Object.hasOwn(target, key)) return Reflect.get(target, key);
      if (!isProbed(key)) missing.unusedRead = undefined;
      return this.read(path, key);
    };
    const instantiate = (): object => {
      const instance = recording.standIn(memberName(path, "prototype"), {});
      instances.add(instance);
      return instance;
    };
    const proxy = forwarding(target, {
      get,
      has: (key) =>
        key === METHOD ||
        key === "_isMockFunction" ||
        (key === PORT && !path) ||
        this.keysAt(path).includes(key as string),
      extraKeys: () => this.keysAt(path),
      apply: (_self, args) => asFunction(method).start(args, unanswered),
      construct: (args) => asFunction(method).start(args, instantiate, { isNew: true }) as object,
    });
    const missing: Missing = { proxy, unusedRead: path ? captureStack({}) : undefined, isFunction: false };
    return missing;
  }
}
