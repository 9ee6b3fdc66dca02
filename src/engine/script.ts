import type { Call } from "./call.js";
import type { Leftover, Problem, Problems } from "./problems.js";
import { Queue } from "./queue.js";
import { count } from "./render.js";

/**
 * The one rule for every script: a single value answers every time; a list, or `times`, is used up
 * in order and goes first. What is left of a list at the end is a problem.
 */
export class Script<T> implements Leftover {
  /** How many listed values have been given out. */
  used = 0;
  readonly #problems: Problems;
  readonly #label: string;
  readonly #noun: string;
  #listed = new Queue<{ readonly value: T; times: number }>();
  #left = 0;
  #standing: T | undefined;

  /** `label` and `noun` name it in a problem: "`label` has 2 scripted `noun`s left". */
  constructor(problems: Problems, label: string, noun = "answer") {
    this.#problems = problems;
    this.#label = label;
    this.#noun = noun;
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
        `${this.#label}: \`times\` must be a whole number from 1, and is ${times}. Leave it out to answer every time.`,
      );
    }
    this.#listed.push({ value, times });
    this.#left += times;
    this.#problems.watch(this);
  }

  /** Queues each value of a list once, or makes a single value the answer for every time. */
  set(values: T | readonly T[]): void {
    if (Array.isArray(values)) for (const value of values as readonly T[]) this.add(value, 1);
    else this.add(values as T);
  }

  /** `call` is needed only where the value is taken before the call's effect. */
  next(call?: Call): T | undefined {
    const first = this.#listed.peek();
    if (!first) return this.#standing;
    if (--first.times === 0) this.#listed.shift();
    this.#left--;
    this.used++;
    this.#problems.onTake?.(() => this.#putBack(first.value), call);
    return first.value;
  }

  #putBack(value: T): void {
    this.#listed.unshift({ value, times: 1 });
    this.#left++;
    this.used--;
  }

  problems(): Problem[] {
    if (this.#left === 0) return [];
    const message =
      `${this.#label} has ${count(this.#left, `scripted ${this.#noun}`)} left, of ${this.#left + this.used}. ` +
      "The code made fewer calls than the test expected: shorten the script, or find the missing call.";
    return [this.#problems.create("unused", message)];
  }

  dismiss(): void {
    this.#listed = new Queue();
    this.#left = 0;
  }
}
