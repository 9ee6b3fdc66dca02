import { inspect } from "node:util";
import type { Call } from "./call.js";
import type { AfterEffect, Times } from "./controls.js";
import { failsAfter, failsBefore } from "./faults.js";
import { isAsyncFunction } from "./functions.js";
import type { Method } from "./method.js";
import type { Gate } from "./port.js";
import { Script } from "./script.js";
import { isObject } from "./snapshot.js";
import { delayGate, type Held, Hold } from "./waits.js";

interface Answer extends Gate {
  /** When it fails, if it is a failure. */
  readonly fails?: "before" | "after";
}

/** The scripts of one method. `Controls` is its typed face. */
export class MethodScript {
  readonly #method: Method;
  readonly #answers: Script<Answer>;
  readonly #delays: Script<Gate>;
  readonly #holds: Script<Gate>;

  constructor(method: Method) {
    const { problems } = method.port.engine;
    this.#method = method;
    this.#answers = new Script(problems, method.label);
    this.#delays = new Script(problems, method.label, "delay");
    this.#holds = new Script(problems, method.label, "hold");
  }

  get calls(): readonly Call[] {
    return [...this.#method.calls];
  }

  /** How many answers with `times` have been given. */
  get answersUsed(): number {
    return this.#answers.used;
  }

  gates(call: Call): Gate[] {
    const answer = this.#answers.next(call);
    // A failure after the effect lets the standing answer, if there is one, be that effect.
    const effect = answer?.fails === "after" ? this.#effectBehind(answer) : undefined;
    return [this.#holds.next(), this.#delays.next(), answer, effect].filter((gate) => gate !== undefined);
  }

  returns(value: unknown, options?: Times): this {
    return this.#answer({ isAsync: false, pass: () => value }, this.#checked(options, "times"));
  }

  resolves(value: unknown, options?: Times): this {
    return this.#answer({ isAsync: true, pass: () => value }, this.#checked(options, "times"));
  }

  answers(fn: (...args: unknown[]) => unknown, options?: Times): this {
    const { label, port } = this.#method;
    const isAsync = isAsyncFunction(fn);
    // An answer may throw on purpose, but a failed assertion in it is the test's, and must not be caught.
    const rethrow = (error: unknown): never => {
      if ((error as Error | undefined)?.name === "AssertionError")
        port.engine.problems.reportThrown(`The answer to ${label}`, error);
      throw error;
    };
    const pass: Gate["pass"] = (_proceed, _call, args) => {
      try {
        const result = fn(...args);
        return isAsync ? (result as Promise<unknown>).catch(rethrow) : result;
      } catch (error) {
        return rethrow(error);
      }
    };
    return this.#answer({ isAsync, pass }, this.#checked(options, "times"));
  }

  throws(error: unknown, options?: Times & AfterEffect): this {
    return this.#fail(false, error, options);
  }

  rejects(error: unknown, options?: Times & AfterEffect): this {
    return this.#fail(true, error, options);
  }

  delays(ms: number, options?: Times & AfterEffect): this {
    if (!(typeof ms === "number" && ms >= 0)) {
      throw new RangeError(`${this.#method.label}: delays() takes milliseconds from 0, and was given ${ms}.`);
    }
    const afterEffect =
      this.#checked(options, "times", "afterEffect")?.afterEffect ??
      this.#method.port.traits.delaysAnswer ??
      false;
    this.#delays.add(delayGate(ms, afterEffect), options?.times);
    return this;
  }

  holds(options?: AfterEffect): Held {
    const hold = new Hold(this.#method, this.#checked(options, "afterEffect")?.afterEffect ?? false);
    this.#holds.add(hold.gate, 1);
    return hold.handle;
  }

  #fail(isAsync: boolean, error: unknown, options: (Times & AfterEffect) | undefined): this {
    const isAfterEffect = this.#checked(options, "times", "afterEffect")?.afterEffect ?? false;
    const { strike } = (isAfterEffect ? failsAfter : failsBefore)("scripted", "scripted", () => error);
    return this.#answer({ isAsync, fails: isAfterEffect ? "after" : "before", pass: strike }, options);
  }

  #answer(answer: Answer, options: Times | undefined): this {
    this.#answers.add(answer, options?.times);
    return this;
  }

  #effectBehind(answer: Answer): Gate | undefined {
    const { standing } = this.#answers;
    if (standing && !standing.fails) return { ...standing, isAsync: answer.isAsync };
    return this.#method.isMissing ? { isAsync: false, pass: () => undefined } : undefined;
  }

  #checked<Options extends object>(options: Options | undefined, ...known: string[]): Options | undefined {
    const isKnown =
      options === undefined ||
      (isObject(options) && Object.keys(options).every((key) => known.includes(key)));
    if (isKnown) return options;
    throw new TypeError(
      `${this.#method.label}: this script takes the options { ${known.join(", ")} }, and was given ${inspect(options)}.`,
    );
  }
}
