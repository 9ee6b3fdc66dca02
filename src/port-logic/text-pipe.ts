import type { StringDecoder } from "node:string_decoder";

/** Unread bytes at which a writer is asked to wait for a reader that has fallen behind. */
const HIGH_WATER = 2 ** 20;

/** Bytes in, text out. It keeps what has not been read, and never splits a character. */
export class TextPipe implements AsyncIterable<string> {
  /** How many bytes wait to be read. */
  unread = 0;
  readonly #decoder: StringDecoder;
  #text = "";
  #readers = 0;
  #end: { readonly error: Error | undefined } | undefined;
  #waiting: (() => void)[] = [];
  #resume: (() => void) | undefined;

  constructor(encoding?: BufferEncoding) {
    this.#decoder = new (process.getBuiltinModule("node:string_decoder").StringDecoder)(encoding);
  }

  /** Gives false if the writer should wait, and then calls `resume` when it may go on. */
  write(bytes: Uint8Array, resume?: () => void): boolean {
    this.#text += this.#decoder.write(bytes);
    this.unread += bytes.length;
    this.#resume = resume;
    this.#wake();
    return this.#readers === 0 || this.unread < HIGH_WATER;
  }

  /** With `error`, a reader gets it after the last of the text. */
  end(error?: Error): void {
    this.#text += this.#decoder.end();
    this.#end ??= { error };
    this.#wake();
  }

  /** Reads all that waits. */
  take(): string {
    const text = this.#text;
    this.#text = "";
    this.unread = 0;
    this.#resume?.();
    return text;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string, void> {
    this.#readers++;
    try {
      while (this.#text || !this.#end) {
        if (this.#text) yield this.take();
        else await new Promise<void>((resolve) => this.#waiting.push(resolve));
      }
      if (this.#end.error) throw this.#end.error;
    } finally {
      this.#readers--;
      this.#resume?.();
    }
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
