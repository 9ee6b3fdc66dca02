import { Queue } from "../values/queue.js";
import { queueImmediates } from "./own-timers.js";

const LARGEST_BATCH = 64;

/**
 * Hands out turns of the event loop, one waiter to a turn, so that all microtasks and ticks run
 * between two waiters. A turn that nobody waits for goes to `onIdle`.
 *
 * Immediates are queued in batches that grow while turns keep being used, because a batch costs
 * one trip round the event loop.
 */
export class Turns {
  /** How many turns have been put to use. */
  used = 0;
  readonly #waiters = new Queue<() => void>();
  readonly #onIdle: () => boolean;
  #answers: (() => void)[] = [];
  #queued = 0;
  #streak = 0;

  /** `onIdle` says whether it did anything; if so, it is offered another turn. */
  constructor(onIdle: () => boolean) {
    this.#onIdle = onIdle;
  }

  /** Resolves on a later turn, in the order of asking. */
  next(): Promise<void> {
    return new Promise(this.#wait);
  }

  /** Calls `answer` on a later turn, along with the others that are ready by then, so that code which ran side by side still does. */
  together(answer: () => void): void {
    if (this.#answers.push(answer) === 1) this.#wait(this.#answerAll);
  }

  /** Makes sure that a turn is coming. */
  wake(): void {
    if (this.#queued > 0 && this.#queued >= this.#waiters.size) return;
    const count = Math.min(1 + (this.#streak >> 1), LARGEST_BATCH);
    this.#queued += count;
    queueImmediates(this.#turn, count);
  }

  readonly #wait = (resolve: () => void): void => {
    this.#waiters.push(resolve);
    this.wake();
  };

  readonly #answerAll = (): void => {
    const answers = this.#answers;
    this.#answers = [];
    for (const answer of answers) answer();
  };

  readonly #turn = (): void => {
    this.#queued--;
    const waiter = this.#waiters.shift();
    waiter?.();
    if (waiter || this.#onIdle()) {
      this.used++;
      this.#streak++;
      this.wake();
    } else {
      this.#streak = 0;
    }
  };
}
