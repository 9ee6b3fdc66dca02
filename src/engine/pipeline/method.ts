import { AsyncResource } from "node:async_hooks";
import { isEagerPromise, isObject, isPlainPromise, isThenable } from "../values/objects.js";
import type { Snapshot } from "../values/snapshot.js";
import { type CallDetails, CallLog, Entry, success } from "./call.js";
import type { Gate, Port, Proceed } from "./port.js";

/** After this many refusals the caller is plainly catching them, so its calls go unanswered. */
const REFUSALS = 100;

/**
 * When a method's effect happens, and when its caller hears.
 * - `deferred`: it gives a promise, and the effect is on a later turn.
 * - `direct`: the effect is at once. If it gives a promise, that settles on a later turn.
 * - `prompt`: the effect is at once, and so is the answer. For a fake that does its own waiting.
 */
export type Timing = "deferred" | "direct" | "prompt";

export type Effect = (args: unknown[], call: Entry) => unknown;

/** What `journal.on` has scripted for a method. */
export interface Scripts {
  /** Takes the gates for a call, outermost first. */
  gates(call: Entry, args: unknown[]): Gate[];
}

/** One method of a port, and the pipeline that each call goes down: snapshot, journal, gates, effect, journal. */
export class Method {
  readonly port: Port;
  readonly name: string;
  readonly #log = new CallLog();
  readonly #effect: Effect;
  readonly #timing: Timing;
  #scripts: Scripts | undefined;
  #lastAnswer: { readonly of: unknown; readonly as: Promise<unknown> } | undefined;

  constructor(port: Port, name: string, effect: Effect, timing: Timing) {
    this.port = port;
    this.name = name;
    this.#effect = effect;
    this.#timing = timing;
  }

  /** Such as `email.send`. */
  get label(): string {
    return this.name ? `${this.port.name}.${this.name}` : this.port.name;
  }

  get calls(): readonly Entry[] {
    return this.#log.list;
  }

  get scripts(): Scripts | undefined {
    return this.#scripts;
  }

  /** False for a stub's method that was not given. */
  get hasEffect(): boolean {
    return true;
  }

  /** Its scripts, which `create` makes on first use. */
  scriptWith<S extends Scripts>(create: (method: Method) => S): S {
    return (this.#scripts ??= create(this)) as S;
  }

  invoke(args: unknown[]): unknown {
    return this.call(args, this.keep(args), this.#effect);
  }

  /** Takes a call out of the journal, because it turned out to be only a part of another. */
  withdraw(call: Entry): void {
    this.#log.withdraw(call);
    this.port.engine.withdraw(call);
  }

  /** Arguments as they are now. */
  keep(args: unknown[]): Snapshot<unknown[]> {
    return args.some(isObject) ? this.port.history.keep(args) : args;
  }

  /** Sends one call down the pipeline. The further links of a chain are not scripted again. */
  call(args: unknown[], kept: Snapshot<unknown[]>, effect: Effect, details?: CallDetails): unknown {
    const { port } = this;
    const { engine } = port;
    if (engine.refusesCaller()) return this.#refuse(undefined);
    const passedLimit = port.usage.countCall();
    if (passedLimit) return this.#refuse(passedLimit);
    const call = new Entry(this, kept, details);
    this.#log.add(call);
    const planned = engine.begin(call);
    let gates = details?.links ? undefined : this.#scripts?.gates(call, args);
    if (planned) gates = [planned, ...(gates ?? [])];
    if (this.#timing === "deferred" || gates?.some((gate) => gate.isAsync))
      return this.answerLater(call, args, gates, effect);

    let result: unknown;
    try {
      result = pass(call, args, effect, gates, 0);
    } catch (error) {
      return this.#fail(call, error);
    }
    return isEagerPromise(result) ? this.#follow(call, result, gates) : this.#succeed(call, result);
  }

  /** Makes a call that is known to give a promise. */
  protected async answerLater(
    call: Entry,
    args: unknown[],
    gates: Gate[] | undefined,
    effect: Effect,
  ): Promise<unknown> {
    call.markAsync();
    const { engine, traits } = this.port;
    // A user's method starts at once, unless a script stands before its effect.
    const startsNow = traits.isUsers && !gates?.some((gate) => gate.isAsync && !gate.isAfterEffect);
    if (!startsNow) await engine.time.turns.next();
    try {
      const given = traits.isUsers || traits.keepsArguments ? args : call.args;
      // While it waited, it may have become a fragment of another query.
      let result = call.details.isBuilder ? new Promise(() => {}) : pass(call, given, effect, gates, 0);
      if (startsNow) result = Promise.resolve(result).finally(() => engine.time.turns.next());
      return this.#succeed(call, isThenable(result) ? await result : result);
    } catch (error) {
      return this.#fail(call, error);
    }
  }

  /** What the caller is given for the effect's `value`. */
  protected present(value: unknown): unknown {
    return value;
  }

  #follow(call: Entry, result: Promise<unknown>, gates: Gate[] | undefined): Promise<unknown> {
    call.markAsync();
    const succeed = (value: unknown): unknown => this.#succeed(call, value);
    const fail = (error: unknown): never => this.#fail(call, error);
    if (this.#timing === "prompt" && !gates?.some((gate) => gate.isAnswer)) return result.then(succeed, fail);
    const known = !gates && this.#lastAnswer?.of === result ? this.#lastAnswer.as : undefined;
    // A promise with members of its own, such as `child` or `json()`, must reach the caller, and a memoised one must stay the same.
    if (known || !(isPlainPromise(result) as boolean)) {
      (known ?? result).then(succeed, fail).catch(() => {});
      return known ?? result;
    }
    const { turns } = this.port.engine.time;
    const answer = new Promise((resolve, reject) => {
      result.then(
        (value) => turns.together(() => resolve(succeed(value))),
        // If nothing handles it, Node tells of it in the context that rejected it, and a turn has none.
        (error: unknown) => turns.together(AsyncResource.bind(() => reject(this.#noteFailure(call, error)))),
      );
    });
    this.#lastAnswer = { of: result, as: answer };
    return answer;
  }

  #succeed(call: Entry, result: unknown): unknown {
    const value = this.present(result);
    call.end(success(call.details.isBuilder ? undefined : this.port.history.keep(value)));
    return value;
  }

  #fail(call: Entry, error: unknown): never {
    throw this.#noteFailure(call, error);
  }

  #noteFailure(call: Entry, error: unknown): unknown {
    this.port.usage.countFailure();
    call.end({ ok: false, error });
    return error;
  }

  /** Turns a call away: for a limit, or without one because its program was stopped. */
  #refuse(passedLimit: string | undefined): unknown {
    const { engine, usage } = this.port;
    const isAsync = this.#timing === "deferred" || this.calls.at(-1)?.isAsync === true;
    // Even a method that may be synchronous gives a promise in the end: only that can break a loop that catches everything.
    if ((isAsync && !passedLimit) || usage.countRefusal() > REFUSALS) return new Promise(() => {});
    if (!passedLimit) throw new StoppedError(`${this.label} was called after its test had been stopped.`);
    const message = `${this.label} was refused: ${passedLimit}`;
    const error = usage.refusals === 1 ? engine.problems.report("limit", message) : new Error(message);
    engine.time.stop(error);
    if (isAsync) return Promise.reject(error);
    throw error;
  }
}

/** A synchronous call from code whose test or process is over. */
export class StoppedError extends Error {}

function pass(call: Entry, args: unknown[], effect: Effect, gates: Gate[] | undefined, at: number): unknown {
  const gate = gates?.[at];
  if (!gate) return effect(args, call);
  const proceed: Proceed = (others = args) => pass(call, others, effect, gates, at + 1);
  return gate.pass(proceed, call, args);
}
