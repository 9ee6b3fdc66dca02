import { checkFields, FLAG, ANYTHING } from "../../options/index.js";
import type { Call, Entry } from "../pipeline/call.js";
import { failsAfter, failsBefore } from "../pipeline/faults.js";
import type { Method, Scripts } from "../pipeline/method.js";
import type { Gate } from "../pipeline/port.js";
import { type RouteRule, RouteTable } from "../pipeline/route-table.js";
import { showArguments } from "../pipeline/show-call.js";
import { delayGate, type Held, Hold } from "../pipeline/waits.js";
import { matches } from "../values/match.js";
import { type Fn, isEagerPromise, isFailedAssertion, isObject } from "../values/objects.js";
import { snapshot } from "../values/snapshot.js";
import type { AfterEffect, Times } from "./controls.js";

interface Answer extends Gate {
  /** When it fails, if it is a failure. */
  readonly fails?: "before" | "after";
}

type Rule = RouteRule<readonly unknown[], true>;
type Table<T> = RouteTable<Rule, T>;

const TIMES = { times: ANYTHING };
const AFTER_EFFECT = { afterEffect: FLAG };
const BOTH = { ...TIMES, ...AFTER_EFFECT };

/** An argument that is `undefined` at the end is one that was not given. */
const trimmed = (args: readonly unknown[]): readonly unknown[] =>
  args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);

/** Conditions are found by their first argument, where that can only match itself. */
const bucketOf = (first: unknown): string =>
  isObject(first) || typeof first === "function" ? "" : `:${String(first)}`;
const ONLY_GENERAL = [""];

/** Lets a fake count a call that a script answers among those that it has served. */
function heard(pass: Gate["pass"]): Gate["pass"] {
  return (proceed, call, args) => {
    call.note({ isAnswered: true });
    const record = call.owner.port.traits.onAnswer?.(call, args);
    const result = pass(proceed, call, args);
    if (!record) return result;
    const recorded = (value: unknown): unknown => record(value)?.then(() => value) ?? value;
    return isEagerPromise(result) ? result.then(recorded) : recorded(result);
  };
}

/** The scripts of one method: answers, delays and holds, each by arguments. */
export class MethodScripts implements Scripts {
  readonly method: Method;
  readonly answers: Table<Answer>;
  #delays: Table<Gate> | undefined;
  #holds: Table<Gate> | undefined;
  #hasConditions = false;

  constructor(method: Method) {
    this.method = method;
    this.answers = new RouteTable(method.port.engine, "answer");
  }

  get delays(): Table<Gate> {
    return (this.#delays ??= new RouteTable(this.method.port.engine, "delay"));
  }

  get holds(): Table<Gate> {
    return (this.#holds ??= new RouteTable(this.method.port.engine, "hold"));
  }

  /** The rule for calls with these arguments, or for all calls. */
  rule(expected?: readonly unknown[]): Rule {
    const { label, port } = this.method;
    if (!expected) return { key: "", bucket: "", label: () => label, match: () => true };
    this.#hasConditions = true;
    const key = snapshot(trimmed(expected));
    return {
      key,
      bucket: bucketOf(key[0]),
      isConditional: true,
      label: () => `${label}(${showArguments(label, key, port.engine.redactor)})`,
      match: (args) => matches(key, trimmed(args)) || undefined,
    };
  }

  bucketsOf(args: readonly unknown[]): readonly string[] {
    const bucket = this.#hasConditions ? bucketOf(args[0]) : "";
    return bucket ? ["", bucket] : ONLY_GENERAL;
  }

  gates(call: Entry, args: unknown[]): Gate[] {
    const buckets = this.bucketsOf(args);
    const gates: Gate[] = [];
    const hold = this.#holds?.take(args, buckets);
    const delay = this.#delays?.take(args, buckets);
    const answer = this.answers.take(args, buckets, call)?.answer;
    if (hold) gates.push(hold.answer);
    if (delay) gates.push(delay.answer);
    if (answer) gates.push(answer);
    if (answer?.fails !== "after") return gates;
    // A failure after the effect lets the standing answer, if there is one, be that effect.
    const standing = this.answers
      .matching(args, buckets)
      .map(({ script }) => script.standing)
      .find((other) => other && !other.fails);
    if (standing) gates.push({ ...standing, isAsync: answer.isAsync });
    else if (!this.method.hasEffect) gates.push({ isAsync: false, pass: () => undefined });
    return gates;
  }
}

/** Scripts the calls to a method that one rule matches. `Controls` is its typed face. */
export class MethodControls {
  readonly #scripts: MethodScripts;
  readonly #rule: Rule;

  constructor(scripts: MethodScripts, expected?: readonly unknown[]) {
    this.#scripts = scripts;
    this.#rule = scripts.rule(expected);
  }

  get calls(): readonly Call[] {
    return this.#scripts.method.calls.filter(
      (call) => !this.#rule.isConditional || this.#rule.match(call.args),
    );
  }

  when(...args: unknown[]): MethodControls {
    return new MethodControls(this.#scripts, args);
  }

  returns(value: unknown, options?: Times): this {
    return this.#answer({ isAsync: false, pass: () => value }, this.#checked(options, TIMES));
  }

  resolves(value: unknown, options?: Times): this {
    return this.#answer({ isAsync: true, pass: () => value }, this.#checked(options, TIMES));
  }

  answers(fn: Fn, options?: Times): this {
    const { label, port } = this.#scripts.method;
    if (typeof fn !== "function")
      throw new TypeError(`${label}: answers() takes a function. For a value, use returns() or resolves().`);
    // An answer may throw on purpose, but a failed assertion in it is the test's, and must not be caught.
    const rethrow = (error: unknown): never => {
      if (isFailedAssertion(error)) port.engine.problems.reportThrown(`The answer to ${label}`, error);
      throw error;
    };
    const pass: Gate["pass"] = (_proceed, _call, args) => {
      try {
        const result = fn(...args);
        return isEagerPromise(result) ? Object.assign(result.catch(rethrow), { ...result }) : result;
      } catch (error) {
        return rethrow(error);
      }
    };
    return this.#answer({ isAsync: false, isAnswer: true, pass }, this.#checked(options, TIMES));
  }

  throws(error: unknown, options?: Times & AfterEffect): this {
    return this.#fail(false, error, this.#checked(options, BOTH));
  }

  rejects(error: unknown, options?: Times & AfterEffect): this {
    return this.#fail(true, error, this.#checked(options, BOTH));
  }

  delays(ms: number, options?: Times & AfterEffect): this {
    const { label, port } = this.#scripts.method;
    if (!(typeof ms === "number" && ms >= 0))
      throw new RangeError(`${label}: delays() takes milliseconds from 0, and was given ${ms}.`);
    const { afterEffect = port.traits.delaysAnswer ?? false, times } = this.#checked(options, BOTH);
    return this.#add(this.#scripts.delays, delayGate(ms, afterEffect), times);
  }

  holds(options?: AfterEffect): Held {
    const hold = new Hold(this.#scripts.method, this.#checked(options, AFTER_EFFECT).afterEffect ?? false);
    this.#add(this.#scripts.holds, hold.gate, 1);
    return hold.handle;
  }

  #fail(isAsync: boolean, error: unknown, options: Times & AfterEffect): this {
    const { afterEffect = false } = options;
    const { strike } = (afterEffect ? failsAfter : failsBefore)("scripted", "scripted", () => error);
    const fails = afterEffect ? "after" : "before";
    return this.#answer({ isAsync, isAfterEffect: afterEffect, fails, pass: strike }, options);
  }

  #answer(answer: Answer, { times }: Times): this {
    const isHeard = !answer.fails && !this.#scripts.method.port.traits.isUsers;
    return this.#add(
      this.#scripts.answers,
      isHeard ? { ...answer, pass: heard(answer.pass) } : answer,
      times,
    );
  }

  #add<T extends Gate>(table: Table<T>, gate: T, times: number | undefined): this {
    const listed: T = times === undefined ? gate : { ...gate, putBack: () => script.putBack(listed) };
    const script = table.add(this.#rule, [listed], times);
    return this;
  }

  #checked<Options extends object>(options: Options | undefined, rules: Partial<typeof BOTH>): Options {
    if (options === undefined) return {} as Options;
    checkFields(`The options of a script for ${this.#scripts.method.label}`, options, rules);
    return options;
  }
}
