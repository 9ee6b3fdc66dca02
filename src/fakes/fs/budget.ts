import type { Engine } from "../../engine/index.js";

/** Strings and arrays live on the JavaScript heap, which runs out well before Buffers do. */
const BUDGETS = {
  bytes: [2 ** 31, "2 GiB of data"],
  heap: [2 ** 29, "512 MiB of text and listings"],
} as const;

/** Roughly what one file or directory takes. `cp` can make any number in a call, through links that loop. */
export const INODE_BYTES = 1024;

/** How much memory one disk has taken, so that runaway code meets a problem before the process dies. */
export class Budget {
  readonly #engine: Engine;
  readonly #spent = { bytes: 0, heap: 0 };
  #lastText = "";

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Writing the same text again takes no more of the heap. */
  spendText(text: string): void {
    if (text !== this.#lastText) this.spend((this.#lastText = text).length, "heap");
  }

  /** Counts memory that is about to be taken. The journal keeps all that is read and written by path. */
  spend(amount: number, kind: keyof typeof BUDGETS = "bytes"): void {
    this.checkRoom(amount, kind);
    this.#spent[kind] += amount;
  }

  checkRoom(amount: number, kind: keyof typeof BUDGETS = "bytes"): void {
    const [most, words] = BUDGETS[kind];
    if (this.#spent[kind] + amount > most) {
      throw this.#engine.problems.report(
        "limit",
        `The fs fake has handled more than ${words}, all of which it keeps in memory. ` +
          "End the loop that does this, or use the `tempDir` fixture and a real disk for data this large.",
      );
    }
  }
}
