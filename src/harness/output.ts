import type { Readable, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";

/** The end of a text that may grow without limit. */
export class Tail {
  readonly #length: number;
  #text = "";

  constructor(length: number) {
    this.#length = length;
  }

  get text(): string {
    return this.#text.slice(-this.#length);
  }

  add(text: string): void {
    this.#text += text;
    if (this.#text.length > this.#length * 2) this.#text = this.text;
  }
}

/** Feeds `stream` to the tails, and copies it to `mirror` no faster than that takes it. */
export function capture(stream: Readable, tails: readonly Tail[], mirror: Writable | undefined): void {
  const decoder = new StringDecoder();
  stream.on("data", (bytes: Buffer) => {
    const text = decoder.write(bytes);
    for (const tail of tails) tail.add(text);
    if (mirror?.write(text, () => stream.resume()) === false) stream.pause();
  });
}
