import type { Call } from "./call.js";
import type { Leftover, Problem, Problems } from "./problems.js";
import { Queue } from "../values/queue.js";
import { count } from "../text/words.js";

/** What a script needs from its engine. */
export interface ScriptHost {
  readonly problems: Problems;
  /** Hears of each listed value that is given out, so that an explorer can return it for a retry. */
  taken(putBack: () => void, call: Call | undefined): void;
}

/**
 * The one rule for every script: a single value answers every time; a list, or `times`, is used up
 * in order and goes first. What is left of a list at the end is a problem.
 */
export class Script<T> implements Leftover {
  readonly #host: ScriptHost;
  readonly #label: () => string;
  readonly #noun: string;
  #listed = new Queue<{ readonly value: T; times: number }>();
  #left = 0;
  #used = 0;
  #standing: T | undefined;

  /** `label` and `noun` name it in a problem: "`label` has 2 scripted `noun`s left". */
  constructor(host: ScriptHost, label: () => string, noun: string) {
    this.#host = host;
    this.#label = label;
    this.#noun = noun;
  }

  /** How many listed values have been given out. */
  get used(): number {
    return this.#used;
  }

  /** How many listed values are left. */
  get left(): number {
    return this.#left;
  }

  /** Whether `next` would give a value. */
  get hasNext(): boolean {
    return this.#left > 0 || this.#standing !== undefined;
  }

  /** The answer for every time. */
  get standing(): T | undefined {
    return this.#standing;
  }

  /** With `times`, queues the value. Without, makes it the answer for every time. */
  add(value: T, times?: number): void {
    if (times === undefined) {
      this.#standing = value;
      return;
    }
    if (!Number.isSafeInteger(times) || times < 1) {
      throw new RangeError(
        `${this.#label()}: \`times\` must be a whole number from 1, and is ${times}. Leave it out to answer every time.`,
      );
    }
    this.#listed.push({ value, times });
    this.#left += times;
    this.#host.problems.watch(this);
  }

  /** Queues each value of a list once, or makes a single value the answer for every time. */
  set(values: T | readonly T[]): void {
    if (Array.isArray(values)) for (const value of values as readonly T[]) this.add(value, 1);
    else this.add(values as T);
  }

  /** The value that `next` would give. */
  peek(): T | undefined {
    return this.#listed.peek()?.value ?? this.#standing;
  }

  /** `call` is needed only where the value is taken before the call's effect. */
  next(call?: Call): T | undefined {
    const first = this.#listed.peek();
    if (!first) return this.#standing;
    if (--first.times === 0) this.#listed.shift();
    this.#left--;
    this.#used++;
    this.#host.taken(() => this.putBack(first.value), call);
    return first.value;
  }

  /** Returns a listed value to the front of the list. */
  putBack(value: T): void {
    this.#listed.unshift({ value, times: 1 });
    this.#left++;
    this.#used--;
  }

  problems(): Problem[] {
    if (this.#left === 0) return [];
    const message =
      `${this.#label()} has ${count(this.#left, `scripted ${this.#noun}`)} left, of ${this.#left + this.#used}. ` +
      "The code made fewer calls than the test expected: shorten the script, or find the missing call.";
    return [this.#host.problems.create("unused", message)];
  }

  dismiss(): void {
    this.#listed = new Queue();
    this.#left = 0;
  }
}
