import type { ScopeHost } from "../../scope/index.js";
import { Redactor } from "../text/redactor.js";
import { mayHaveLimit } from "../time/timer-purpose.js";
import { VirtualTime } from "../time/virtual-time.js";
import { PORT } from "../values/brand.js";
import { Seeded } from "../values/seeded.js";
import { signalOf } from "./abort.js";
import { type Call, CallLog, type Entry } from "./call.js";
import { watchForForgottenTime } from "./forgotten-time.js";
import { DEFAULT_LIMITS, type Limits, withDefaults } from "./limits.js";
import { Method, type Timing } from "./method.js";
import { describePending } from "./pending.js";
import { type Gate, Port, type PortTraits } from "./port.js";
import { type Problem, Problems } from "./problems.js";
import { recordedFunction } from "./recorded-function.js";
import { seal } from "./seal.js";
import { Script } from "./script.js";
import { showCall } from "./show-call.js";

const IN_FLIGHT_LISTED = 100;

export interface EngineOptions {
  /** The wall clock at the start, in epoch milliseconds. */
  readonly now: number;
  readonly seed: number | string;
  readonly limits?: Limits | undefined;
  /** The whole test is on real things. */
  readonly isReal?: boolean | undefined;
}

/** How an explorer or a fixture takes part in a run. Whoever attaches also reports what is left pending. */
export interface EngineHooks {
  /** A gate for a call that has just begun. It stands outside the method's own scripts. */
  gate?(call: Entry): Gate | undefined;
  /** Whether the code that is calling has crashed. Its calls are starved, and not journaled. */
  isCallerDead?(): boolean;
  /** A script gave out a listed value, which `putBack` returns to it. */
  taken?(putBack: () => void, call: Call | undefined): void;
  /**
   * All is idle, and time is about to move to the elapsed time `next` (Infinity for none).
   * If it gives true, it has set something going, and time stays still for that turn.
   */
  idle?(next: number, hasRealTimer: boolean): boolean;
}

/** What one set of fakes shares: time, the journal, problems and the seed. Engines share nothing. */
export class Engine implements ScopeHost {
  readonly time: VirtualTime;
  readonly limits: Required<Limits>;
  readonly redactor = new Redactor();
  readonly problems = new Problems(this.redactor.mask);
  /** Calls that wait at a hold. */
  readonly held = new Set<Entry>();
  readonly #options: EngineOptions;
  readonly #log = new CallLog();
  readonly #allPorts: Port[] = [];
  readonly #hints: (() => string | undefined)[] = [];
  readonly #waits: (() => readonly string[])[] = [];
  #ports: object = {};
  #callsMade = 0;
  #hooks: EngineHooks | undefined;
  #isHalted = false;
  /** Calls with a lower index are no longer counted as open. */
  #firstCounted = 0;

  constructor(options: EngineOptions) {
    this.#options = options;
    this.limits = withDefaults(options.limits);
    this.time = new VirtualTime(options.now, this.limits, {
      host: this,
      isReal: options.isReal ?? false,
      idle: (next, hasRealTimer) => this.#hooks?.idle?.(next, hasRealTimer) ?? false,
      undriven: () => this.isAttached || watchForForgottenTime(this),
      problem: (message) => this.problems.report("real", message),
      pending: () => describePending(this),
    });
    seal();
    this.problems.watch({ problems: () => this.#inFlight(), dismiss: () => this.#forgetOpenCalls() });
  }

  /** The built-in fakes and their journal, which a scope leads to. */
  get ports(): object {
    return this.#ports;
  }

  /** Every call, in the order of starting. */
  get calls(): readonly Entry[] {
    return this.#log.list;
  }

  /** The index of the next call. */
  get callsMade(): number {
    return this.#callsMade;
  }

  /** The name of every port, whether or not it has been called. */
  get portNames(): Set<string> {
    return new Set(this.#allPorts.map(({ name }) => name));
  }

  /** The size of the bytes in the journal. */
  get bytesKept(): number {
    return this.#allPorts.reduce((sum, { history }) => sum + history.bytes, 0);
  }

  /** The whole test is on real things. */
  get isReal(): boolean {
    return this.#options.isReal ?? false;
  }

  /** An explorer is running the program. */
  get isExplored(): boolean {
    return this.#hooks?.gate !== undefined;
  }

  get isAttached(): boolean {
    return this.#hooks !== undefined;
  }

  /** Its test was stopped; see `halt`. */
  get isHalted(): boolean {
    return this.#isHalted;
  }

  /** Lets an explorer or a fixture take part. */
  attach(hooks: EngineHooks): void {
    this.#hooks = { ...this.#hooks, ...hooks };
  }

  /** Names the fakes that were built on this engine, and gives them back. */
  host<Ports extends object>(ports: Ports): Ports {
    return (this.#ports = ports);
  }

  /**
   * Makes a built-in fake: `controls`, with a recorded method added for each of `effects`.
   * An effect's `this` is its call. The result is a plain object, so it can be spread.
   */
  fake<Effects extends object, Controls extends object>(
    name: string,
    effects: Effects,
    timing: (method: string) => Timing,
    traits: PortTraits,
    controls: Controls,
  ): Effects & Controls {
    const port = new Port(this, name, traits);
    const fake = controls as Record<string, unknown>;
    for (const key in effects) {
      const effect = effects[key] as (...args: unknown[]) => unknown;
      fake[key] = recordedFunction(
        new Method(port, key, (args, call) => effect.apply(call, args), timing(key)),
      );
    }
    return Object.defineProperty(fake, PORT, { value: port }) as Effects & Controls;
  }

  /** A script whose leftovers are problems. */
  script<T>(label: string, noun = "answer"): Script<T> {
    return new Script<T>(this, () => label, noun);
  }

  /** A stream of numbers that depends only on the seed and `name`. */
  seeded(name: string): Seeded {
    return new Seeded(this.#options.seed, name);
  }

  /** The most calls that a port may take, given its own default. */
  callLimit(portsOwn: number | undefined): number {
    return this.#options.limits?.calls ?? portsOwn ?? DEFAULT_LIMITS.calls;
  }

  /** Adds a note for a failing test. `hint` is asked only then, and gives undefined if it has nothing to say. */
  addHint(hint: () => string | undefined): void {
    this.#hints.push(hint);
  }

  /** Adds to what is shown as pending. `waits` gives a line for each thing that a port waits for, besides timers and calls. */
  addWaits(waits: () => readonly string[]): void {
    this.#waits.push(waits);
  }

  waits(): string[] {
    return this.#waits.flatMap((waits) => waits()).map(this.redactor.mask);
  }

  /** Why a port forbids this real HTTP request, if one does. */
  refusal(url: URL, userAgent: string): string | undefined {
    return this.#allPorts.map(({ traits }) => traits.refusal?.(url, userAgent)).find(Boolean);
  }

  /** The notes for a failing test. */
  hints(): string[] {
    return this.#hints.flatMap((hint) => hint() ?? []).map(this.redactor.mask);
  }

  /** Whether the test has a route for this HTTP request, so that it was meant for the fakes. */
  hasRoute(method: string, url: URL): boolean {
    return this.#allPorts.some(({ traits }) => traits.hasRoute?.(method, url));
  }

  /** Calls that have not ended, other than waits. */
  openCalls(): Entry[] {
    return this.calls.filter(
      (call) =>
        !call.outcome &&
        call.index >= this.#firstCounted &&
        !(call.owner.port.traits.isBackground ?? call.details.isBackground),
    );
  }

  /** Makes a problem of each call that is in flight now, however it ends. */
  judgeOpenCalls(): void {
    for (const problem of this.#inFlight()) this.problems.add(problem);
    this.#forgetOpenCalls();
  }

  /** Starves code that outlived its test: time stops, async calls go unanswered and sync ones throw. */
  halt(): void {
    this.#isHalted = true;
    this.time.stop();
  }

  // The rest is for the pipeline.

  register(port: Port): void {
    this.#allPorts.push(port);
  }

  refusesCaller(): boolean {
    return this.#isHalted || this.#hooks?.isCallerDead?.() === true;
  }

  /** Journals a call, and gives the gate that an explorer has for it. */
  begin(call: Entry): Gate | undefined {
    this.#callsMade++;
    this.#log.add(call);
    call.owner.port.traits.onCall?.(call);
    const signal = mayHaveLimit() && signalOf(call);
    if (signal) this.time.noteAbortableCall(signal, () => !call.outcome);
    return this.#hooks?.gate?.(call);
  }

  withdraw(call: Entry): void {
    this.#log.withdraw(call);
  }

  taken(putBack: () => void, call: Call | undefined): void {
    this.#hooks?.taken?.(putBack, call);
  }

  #inFlight(): Problem[] {
    return this.openCalls()
      .filter((call) => !this.held.has(call))
      .slice(0, IN_FLIGHT_LISTED)
      .map((call) =>
        this.problems.create(
          "in-flight",
          `${showCall(call)} is still in flight. An \`await\` is missing. If the code means to leave it running, end the test with \`await journal.settled()\`. For a call that is to go unanswered, script delays(Infinity).`,
        ),
      );
  }

  #forgetOpenCalls(): void {
    this.#firstCounted = this.#callsMade;
  }
}
