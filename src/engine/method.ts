import { Entry } from "./call.js";
import type { MethodScript } from "./method-script.js";
import { type LateArguments, lateArguments } from "./late-arguments.js";
import type { Gate, Port, Proceed } from "./port.js";
import { countCall, type Excess } from "./runaway.js";
import { isObject, snapshot } from "./snapshot.js";

/** After this many refusals the caller is plainly catching them, so its calls go unanswered. */
const REFUSALS = 100;

/** The commonest outcome, shared so that the journal keeps less. */
const NO_VALUE = Object.freeze({ ok: true, value: undefined } as const);

/**
 * When a method's effect happens, and when its caller hears.
 * - `deferred`: it gives a promise, and the effect is on a later turn.
 * - `direct`: the effect is at once. If it gives a promise, that settles on a later turn.
 * - `prompt`: the effect is at once, and so is the answer. For a fake that does its own waiting.
 */
export type Timing = "deferred" | "direct" | "prompt";

export type Effect = (args: unknown[], call: Entry) => unknown;

/** One method of a port, and the pipeline that each call goes down: snapshot, journal, gates, effect, journal. */
export class Method {
  readonly port: Port;
  readonly name: string;
  readonly calls: Entry[] = [];
  /** Gives the gates that `journal.on` has scripted for the next call, outermost first. */
  script: MethodScript | undefined;
  /** The function behind a user's method, whose parameter names tell which arguments are secret. */
  original: unknown;
  /** It is a stub's, and has no effect of its own. */
  isMissing = false;
  readonly #effect: Effect;
  readonly #timing: Timing;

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

  invoke(args: unknown[]): unknown {
    const { port } = this;
    const { engine } = port;
    if (engine.isHalted || engine.isCallerDead?.()) return this.#refuse(undefined);
    if ((port.excess ??= countCall(port))) return this.#refuse(port.excess);
    const call = new Entry(this, args.some(isObject) ? snapshot(args) : args);
    engine.calls.push(call);
    this.calls.push(call);
    port.traits.onCall?.(call);
    const planned = engine.plan?.(call);
    let gates = this.script?.gates(call);
    if (planned) gates = [planned, ...(gates ?? [])];
    if (this.#timing === "deferred" || gates?.some((gate) => gate.isAsync))
      return this.#defer(call, args, gates);

    const { timersMade } = engine.time;
    let result: unknown;
    try {
      result = this.#pass(call, args, gates, 0);
    } catch (error) {
      return this.#fail(call, error);
    }
    if (result instanceof Promise) return this.#follow(call, result, timersMade);
    return this.#succeed(call, result);
  }

  #pass(call: Entry, args: unknown[], gates: Gate[] | undefined, at: number): unknown {
    const gate = gates?.[at];
    return gate ? gate.pass(this.#proceed(call, args, gates, at + 1), call, args) : this.#effect(args, call);
  }

  #proceed(call: Entry, args: unknown[], gates: Gate[], at: number): Proceed {
    return (others = args) => this.#pass(call, others, gates, at);
  }

  async #defer(call: Entry, args: unknown[], gates: Gate[] | undefined): Promise<unknown> {
    call.isAsync = true;
    const { engine, traits } = this.port;
    const turn = engine.time.turns.next();
    let late: LateArguments | undefined;
    if (!traits.isUsers && !traits.keepsArguments) args = call.args;
    else if (traits.isUsers && args !== call.args) late = await lateArguments(args, call.args);
    await turn;
    try {
      const { timersMade } = engine.time;
      const result = this.#pass(call, late?.args ?? args, gates, 0);
      if (!isThenable(result)) return this.#succeed(call, result);
      this.#watch(call, timersMade);
      return this.#succeed(call, await result);
    } catch (error) {
      return this.#fail(call, error);
    } finally {
      late?.writeBack();
    }
  }

  #follow(call: Entry, result: Promise<unknown>, timersMade: number): Promise<unknown> {
    call.isAsync = true;
    this.#watch(call, timersMade);
    const { turns } = this.port.engine.time;
    const succeed = (value: unknown): unknown => this.#succeed(call, value);
    const fail = (error: unknown): never => this.#fail(call, error);
    if (this.#timing === "prompt") return result.then(succeed, fail);
    if (result.constructor === Promise && Object.keys(result).length === 0) {
      return result.finally(() => turns.next()).then(succeed, fail);
    }
    // A promise with methods of its own, such as an SDK's `.withResponse()`, must reach the caller.
    result.then(succeed, fail).catch(() => {});
    return result;
  }

  /** A user's call that stays open and made no virtual timer may be doing real work that time cannot see. */
  #watch(call: Entry, timersMade: number): void {
    const { engine, traits } = this.port;
    if (traits.isUsers && engine.time.timersMade === timersMade) engine.unexplained.add(call);
  }

  #succeed(call: Entry, value: unknown): unknown {
    this.#end(call, value === undefined ? NO_VALUE : { ok: true, value: snapshot(value) });
    return value;
  }

  #fail(call: Entry, error: unknown): never {
    this.port.failedCalls++;
    this.#end(call, { ok: false, error });
    throw error;
  }

  #end(call: Entry, outcome: NonNullable<Entry["outcome"]>): void {
    call.end(outcome);
    const { unexplained } = this.port.engine;
    if (unexplained.size > 0) unexplained.delete(call);
  }

  /** Turns a call away: for a limit, or without one because its program was stopped. */
  #refuse(excess: Excess | undefined): unknown {
    const { port } = this;
    const { engine } = port;
    const isAsync = this.#timing === "deferred" || this.calls.at(-1)?.isAsync === true;
    // Even a method that may be synchronous gives a promise in the end: only that can break a loop that catches everything.
    if ((isAsync && !excess) || port.refusedCalls++ >= REFUSALS) return new Promise(() => {});
    if (!excess) throw new Error(`${this.label} was called after its test had been stopped.`);
    const [words, option] = excess;
    const message =
      `${this.label} was refused: the ${port.name} port ${words}. The code is probably in an endless loop; ` +
      `give its retries or polls an end. If the work really is that large, raise \`limits.${option}\`.`;
    const error = port.refusedCalls === 1 ? engine.problems.report("limit", message) : new Error(message);
    engine.time.stop(error);
    if (isAsync) return Promise.reject(error);
    throw error;
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return isObject(value) && typeof (value as Partial<PromiseLike<unknown>>).then === "function";
}
