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
    this.#place(timer, this.#rise(timer, this.#heap.length));
  }

  /** Does nothing for a timer that is not in this queue. */
  remove(timer: Timer): void {
    const gap = timer.index;
    if (this.#heap[gap] !== timer) return;
    const last = this.#heap.pop()!;
    if (last !== timer) this.#place(last, this.#rise(last, this.#sink(gap)));
  }

  #place(timer: Timer, index: number): void {
    this.#heap[index] = timer;
    timer.index = index;
  }

  /** Moves a gap up to where `timer` belongs. */
  #rise(timer: Timer, gap: number): number {
    while (gap > 0) {
      const above = (gap - 1) >> 1;
      const parent = this.#heap[above]!;
      if (order(parent, timer) < 0) break;
      this.#place(parent, gap);
      gap = above;
    }
    return gap;
  }

  /** Moves a gap down to a leaf. */
  #sink(gap: number): number {
    const heap = this.#heap;
    for (let child = gap * 2 + 1; child < heap.length; child = gap * 2 + 1) {
      if (child + 1 < heap.length && order(heap[child + 1]!, heap[child]!) < 0) child++;
      this.#place(heap[child]!, gap);
      gap = child;
    }
    return gap;
  }
}
