import { PORT } from "./brand.js";
import type { Entry } from "./call.js";
import { watchForForgottenTime } from "./forgotten-time.js";
import { DEFAULT_LIMITS, type Limits, withDefaults } from "./limits.js";
import { Method, type Timing } from "./method.js";
import { type Gate, Port, type PortTraits } from "./port.js";
import { Problems } from "./problems.js";
import { recordedFunction } from "./recorded-function.js";
import { describePending } from "./report.js";
import { Script } from "./script.js";
import { Secrets } from "./secrets.js";
import { Seeded } from "./seeded.js";
import { VirtualTime } from "./time.js";
import { showCall } from "./timeline.js";

const OVERTAKEN_KEPT = 3;
const IN_FLIGHT_LISTED = 100;

export interface EngineOptions {
  /** The wall clock at the start, in epoch milliseconds. */
  readonly now: number;
  readonly seed: number | string;
  readonly limits?: Limits | undefined;
}

/** What one set of fakes shares: time, the journal, problems and the seed. Engines share nothing. */
export class Engine {
  readonly time: VirtualTime;
  readonly limits: Required<Limits>;
  /** Every call, in the order of starting. */
  readonly calls: Entry[] = [];
  /** The name of every port, whether or not it has been called. */
  readonly portNames = new Set<string>();
  readonly secrets = new Secrets();
  readonly problems = new Problems(this.secrets.mask);
  /** Calls that wait at a hold. */
  readonly held = new Set<Entry>();
  /** Users' calls that are open for no reason that the engine knows. */
  readonly unexplained = new Set<Entry>();
  /** The first of those that time moved past. */
  readonly overtaken: Entry[] = [];
  /** An explorer's gate for each call. It stands outside the method's own scripts. */
  plan: ((call: Entry) => Gate | undefined) | undefined;
  /** A fixture or an explorer will report what is pending, so the engine need not. */
  isAttended = false;
  /** Its test was stopped; see `halt`. */
  isHalted = false;
  /** Whether the code that is calling has been crashed by an explorer. It is starved as by `halt`, unjournaled. */
  isCallerDead: (() => boolean) | undefined;
  readonly #options: EngineOptions;
  /** Calls before this place in the journal are no longer counted as open. */
  #firstCounted = 0;

  constructor(options: EngineOptions) {
    this.#options = options;
    this.limits = withDefaults(options.limits);
    this.time = new VirtualTime(options.now, this.limits, {
      moving: () => this.#noteOvertaken(),
      undriven: () => this.isAttended || watchForForgottenTime(this),
      pending: () => describePending(this),
    });
    this.problems.watch({
      problems: () =>
        this.openCalls()
          .filter((call) => !this.held.has(call))
          .slice(0, IN_FLIGHT_LISTED)
          .map((call) =>
            this.problems.create(
              "in-flight",
              `${showCall(call)} is still in flight. An \`await\` is missing, or the test must move time until the call ends.`,
            ),
          ),
      dismiss: () => this.forgetOpenCalls(),
    });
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
  script<T>(label: string, noun?: string): Script<T> {
    return new Script<T>(this.problems, label, noun);
  }

  /** A stream of numbers that depends only on the seed and `name`. */
  seeded(name: string): Seeded {
    return new Seeded(this.#options.seed, name);
  }

  /** The most calls that a port may take, given its own default. */
  callLimit(portsOwn: number | undefined): number {
    return this.#options.limits?.calls ?? portsOwn ?? DEFAULT_LIMITS.calls;
  }

  /** Calls that have not ended, other than waits. */
  openCalls(): Entry[] {
    return this.calls.filter(
      (call) => !call.outcome && call.index >= this.#firstCounted && !call.owner.port.traits.isBackground,
    );
  }

  /** Stops counting the calls that are open now. */
  forgetOpenCalls(): void {
    this.#firstCounted = this.calls.length;
  }

  /** Starves code that outlived its test: time stops, async calls go unanswered and sync ones throw. */
  halt(): void {
    this.isHalted = true;
    this.time.stop();
  }

  #noteOvertaken(): void {
    if (this.unexplained.size === 0) return;
    this.overtaken.push(...[...this.unexplained].slice(0, OVERTAKEN_KEPT - this.overtaken.length));
    this.unexplained.clear();
  }
}
