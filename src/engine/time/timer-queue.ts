/** A virtual timer. */
export interface Timer {
  /** The call that made it, such as `clock.sleep`. */
  readonly source: string;
  readonly ms: number;
  readonly fire: () => void;
  /** Elapsed virtual time at which it fires. */
  readonly due: number;
  /** It is an interval's, so it starts again when it fires. */
  readonly repeats: boolean;
  /** Creation order, which breaks ties. */
  readonly id: number;
  /** Holds the stack at its creation, if a report may need it. */
  readonly origin: { stack?: string } | undefined;
  /** Its place in the queue, while it is there. */
  index: number;
}

const order = (a: Timer, b: Timer): number => (a.due === b.due ? a.id - b.id : a.due - b.due);

/** Timers in firing order: a binary heap from which any timer can be removed. */
export class TimerQueue {
  readonly #heap: Timer[] = [];
  /** Their due times, side by side in memory, so that comparing two seldom has to fetch either. */
  readonly #dues: number[] = [];

  get size(): number {
    return this.#heap.length;
  }

  first(): Timer | undefined {
    return this.#heap[0];
  }

  sorted(): Timer[] {
    return this.#heap.toSorted(order);
  }

  add(timer: Timer): void {
    this.#dues.push(timer.due);
    timer.index = this.#heap.push(timer) - 1;
    this.#rise(timer.index);
  }

  /** Does nothing for a timer that is not in this queue. */
  remove(timer: Timer): void {
    const heap = this.#heap;
    if (heap[timer.index] !== timer) return;
    const last = heap.length - 1;
    // The gap sinks to a leaf, and the last timer fills it.
    let gap = timer.index;
    for (let child = gap * 2 + 1; child <= last; child = gap * 2 + 1) {
      if (child < last && this.#isBefore(child + 1, child)) child++;
      this.#place(heap[child]!, this.#dues[child]!, gap);
      gap = child;
    }
    const [moved, due] = [heap.pop()!, this.#dues.pop()!];
    if (gap === last) return;
    this.#place(moved, due, gap);
    this.#rise(gap);
  }

  #isBefore(a: number, b: number): boolean {
    const dues = this.#dues;
    return dues[a] === dues[b] ? this.#heap[a]!.id < this.#heap[b]!.id : dues[a]! < dues[b]!;
  }

  #place(timer: Timer, due: number, index: number): void {
    this.#heap[index] = timer;
    this.#dues[index] = due;
    timer.index = index;
  }

  /** Moves a timer up to where it belongs. */
  #rise(at: number): void {
    const [timer, due] = [this.#heap[at]!, this.#dues[at]!];
    for (let above = (at - 1) >> 1; at > 0 && this.#isBefore(at, above); above = (at - 1) >> 1) {
      this.#place(this.#heap[above]!, this.#dues[above]!, at);
      this.#place(timer, due, (at = above));
    }
  }
}
