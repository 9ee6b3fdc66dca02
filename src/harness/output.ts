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

/** A line that has not ended is held back, up to this length, since a secret may go on in the next chunk. */
const LONGEST_HELD = 16_384;
const PEM_START = /-----BEGIN [A-Z ]*PRIVATE KEY(?![^]*-----END)/;

/** Feeds `stream` to the tails. Copies it to `mirror` by whole lines, through `mask`, no faster than that takes it. */
export function capture(
  stream: Readable,
  tails: readonly Tail[],
  mirror: Writable | undefined,
  mask: (text: string) => string,
): void {
  const decoder = new StringDecoder();
  let held = "";
  function copy(length: number): void {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (text && mirror!.write(mask(text), () => stream.resume()) === false) stream.pause();
  }
  stream.on("data", (bytes: Buffer) => {
    const text = decoder.write(bytes);
    for (const tail of tails) tail.add(text);
    if (!mirror) return;
    held += text;
    const whole = held.slice(0, PEM_START.exec(held)?.index).lastIndexOf("\n") + 1;
    copy(held.length - whole > LONGEST_HELD ? held.length : whole);
  });
  stream.on("close", () => copy(held.length));
}
