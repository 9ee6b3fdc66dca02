import {
  type Engine,
  type Entry,
  type Fault,
  type Gate,
  isPlainPromise,
  type Proceed,
} from "../engine/index.js";
import { type Actor, currentActor, runAs } from "./actor.js";
import { faultsOf, never, reachesOut } from "./faults.js";
import { Latency } from "./latency.js";
import type { Plan, Step, Target } from "./plan.js";
import { abandonRealCalls } from "./real-time.js";

/** A call that the act made to the outside. */
export interface ActCall extends Target {
  readonly entry: Entry;
  isAsync: boolean;
  /** The next call began before this one had ended. */
  isOvertaken?: boolean;
  step?: Step;
  fault?: Fault;
}

/** Ends a crashed act. The code sees it only at a synchronous call, which cannot be left unanswered. */
export class CrashError extends Error {
  override readonly name = "CrashError";
}

/**
 * The code under test in one run, as its ports see it. Every call passes the same gate in every run,
 * so a rerun matches the clean run up to the first step of its plan.
 */
export class Program {
  readonly calls: ActCall[] = [];
  /** The calls that a fault or a crash has struck, in the order of striking. */
  readonly struck: ActCall[] = [];
  readonly latency: Latency;
  crash: CrashError | undefined;
  /** Nothing that it does has any effect. */
  isDead = false;
  /** How many timers had been made when answers began to fail, if they have. */
  failingFrom: number | undefined;
  /** A fault also returns the listed answers that earlier calls took, for code that starts over. */
  rewinds = false;
  /** Called as each async call is answered. */
  onAnswer: (() => void) | undefined;
  readonly #engine: Engine;
  readonly #run: Actor["run"];
  /** The ids, from and up to, of timers that belong to a user's port: a finished effect left them. */
  readonly #portsTimers: (readonly [number, number])[] = [];
  readonly #counts = new Map<string, number>();
  /** For each faulted call, the ways to return the listed answers that it took. */
  readonly #taken = new Map<unknown, (() => void)[]>();
  readonly #takenEarlier: (() => void)[] = [];
  #plan: Plan | undefined;

  constructor(engine: Engine, run: Actor["run"]) {
    this.#engine = engine;
    this.#run = run;
    this.latency = new Latency(engine.time);
  }

  /** The latest call that a fault left unanswered. */
  get hung(): ActCall | undefined {
    return this.struck.findLast(({ fault }) => fault?.hangs);
  }

  /** Applies `plan` to the calls from now on. */
  follow(plan: Plan): void {
    this.#plan = plan;
  }

  /** Each answer from now on is a failure, which shows whether anything waits for it. */
  failAnswers(): void {
    this.failingFrom = this.#engine.time.timersMade;
  }

  /** Notes how to return a listed answer that a script gave out. */
  noteTaken(putBack: () => void, call: unknown): void {
    if (this.#plan) (this.#taken.get(call) ?? currentActor()?.taken ?? this.#takenEarlier).push(putBack);
  }

  /** From now on its calls are starved, and only other code's take effect. */
  kill(): void {
    this.isDead = true;
    this.#plan = undefined;
    this.latency.stop();
  }

  /** Whether the caller is this program, and it is dead. */
  isCallerDead(): boolean {
    const actor = this.isDead ? currentActor() : undefined;
    return actor?.run === this.#run && actor.isProgram;
  }

  /** Removes a crashed program's timers. One that a finished call left in a user's port, such as a lease's, stays. */
  dropTimers(): void {
    const { timers } = this.#engine.time;
    for (const timer of timers.sorted()) {
      if (!this.#portsTimers.some(([from, to]) => timer.id >= from && timer.id < to)) timers.remove(timer);
    }
  }

  /** The gate for a call that has just begun. */
  gate(entry: Entry): Gate | undefined {
    const plan = this.#plan;
    if (!plan || !reachesOut(entry)) return undefined;
    const actor = currentActor();
    if (actor?.run === this.#run && !actor.isProgram) return undefined;
    const { label } = entry;
    const nth = (this.#counts.get(label) ?? 0) + 1;
    this.#counts.set(label, nth);
    const call: ActCall = { entry, label, nth, isAsync: false };
    const previous = this.calls.at(-1);
    if (previous && !previous.entry.outcome) previous.isOvertaken = true;
    this.calls.push(call);
    const step = plan(label, nth);
    if (step?.kind === "fault") {
      call.fault = faultsOf(entry, step.isAsync).find(({ name }) => name === step.name);
      if (call.fault) call.step = step;
    } else if (step) call.step = step;
    if (call.step && "name" in call.step) this.#taken.set(entry, []);
    return { isAsync: false, pass: (proceed) => this.#pass(call, proceed) };
  }

  #pass(call: ActCall, proceed: Proceed): unknown {
    // A call that waited for its turn gets here after the crash.
    if (this.isDead) return never();
    const { entry, step } = call;
    call.isAsync = entry.isAsync;
    const effect: Proceed = (args) => this.#effect(call, proceed, args);
    const result = step ? this.#take(step, call, effect) : effect();
    if (!isPlainPromise(result)) return entry.isAsync ? this.#answer(result) : result;
    call.isAsync = true;
    return result.then(this.#answer, this.#refuse);
  }

  #effect(call: ActCall, proceed: Proceed, args: unknown[] | undefined): unknown {
    if (this.isDead) return never();
    if (call.entry.owner.port.traits.runsHandlers)
      return runAs({ run: this.#run, isProgram: false, taken: currentActor()?.taken }, () => proceed(args));
    const { time } = this.#engine;
    const { timersMade } = time;
    const result = proceed(args);
    if (time.timersMade > timersMade && call.entry.owner.port.traits.isUsers) {
      const ids = [timersMade, time.timersMade] as const;
      const keep = (): unknown => this.#portsTimers.push(ids);
      if (isPlainPromise(result)) result.then(keep, keep);
      else keep();
    }
    return result;
  }

  readonly #answer = (value: unknown): unknown => {
    if (this.isDead) return never();
    if (this.failingFrom !== undefined) throw new Error("An injected fault");
    this.onAnswer?.();
    return value;
  };

  readonly #refuse = (error: unknown): unknown => {
    if (this.isDead) return never();
    throw error;
  };

  #take(step: Step, call: ActCall, effect: Proceed): unknown {
    const { entry } = call;
    if (step.kind === "latency") return this.latency.delay(entry, step, effect);
    if (step.kind === "overlap") return this.latency.overlap(entry, step, effect);
    this.struck.push(call);
    const taken = this.#taken.get(entry)!;
    if (this.rewinds) taken.unshift(...this.#takenEarlier.splice(0));
    // A faulted call does not use up a list, so its retry is given the answer that was meant for it.
    const putBack = (): void => {
      for (const undo of taken.splice(0).toReversed()) undo();
    };
    const actor = { run: this.#run, isProgram: true, taken };
    if (step.kind === "crash") {
      const before = step.name === "crash-after" ? () => runAs(actor, effect) : () => {};
      return this.#crashAfter(before, call, putBack);
    }
    const strike = (): unknown => runAs(actor, () => call.fault!.strike(effect, entry));
    const succeeded = entry.owner.port.traits.retriesWithin ? undefined : putBack;
    if (!step.isAsync) {
      try {
        return strike();
      } finally {
        succeeded?.();
      }
    }
    const answer = (async () => strike())();
    answer.then(succeeded, putBack);
    // An unanswered call may be given up on without ever ending.
    if (call.fault!.hangs) this.#engine.time.schedule("a hang", 0, putBack);
    return answer;
  }

  #crashAfter(effect: () => unknown, { label, step }: ActCall, putBack: () => void): unknown {
    const die = (): void => {
      putBack();
      this.crash ??= new CrashError(`The process crashed at ${label}.`);
      this.kill();
      const { time } = this.#engine;
      void time.holdFor("a crash", abandonRealCalls(time));
    };
    let result: unknown;
    try {
      result = effect();
    } catch {
      // The process dies before it hears how the call went.
    }
    if (step!.isAsync && result instanceof Promise) return result.then(die, die).then(never);
    die();
    if (step!.isAsync) return never();
    throw this.crash;
  }
}
