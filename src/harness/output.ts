import type { Readable, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";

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

type Mask = (text: string) => string;

/** A line or a key that has not ended is held back, up to this length, since a secret may go on in the next chunk. */
const LONGEST_HELD = 65_536;
/** Of a longer one, the end is still held, in steps of this length. */
const STEP = 8192;
const OPEN_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?![^]*-----END.*\r?\n)/;

/** Colours can stand between a secret and its name, so text that holds one loses them. */
function masked(text: string, mask: Mask): string {
  const plain = stripVTControlCharacters(text);
  const hidden = mask(plain);
  // What was stripped may hold one too, as the address of a terminal's link does.
  return hidden === plain && plain !== text ? mask(text) : hidden;
}

/** How much of `held` can be masked without what follows it. */
function readyLength(held: string, mask: Mask): number {
  const lines = held.slice(0, OPEN_KEY.exec(held)?.index).lastIndexOf("\n") + 1;
  if (held.length - lines <= LONGEST_HELD) return lines;
  const whole = mask(held);
  for (let cut = held.length - STEP; cut > held.length - LONGEST_HELD; cut -= STEP)
    if (mask(held.slice(0, cut)) + mask(held.slice(cut)) === whole) return cut;
  return held.length;
}

/** Feeds `stream` to the tails. Copies it to `mirror` by whole lines, through `mask`, no faster than that takes it. */
export function capture(
  stream: Readable,
  tails: readonly Tail[],
  mirror: Writable | undefined,
  mask: Mask,
): void {
  const decoder = new StringDecoder();
  let held = "";
  function copy(length: number): void {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (text && !mirror!.write(masked(text, mask), () => stream.resume())) stream.pause();
  }
  stream.on("data", (bytes: Buffer) => {
    const text = decoder.write(bytes);
    for (const tail of tails) tail.add(text);
    if (!mirror) return;
    held += text;
    if (text.includes("\n") || held.length > LONGEST_HELD) copy(readyLength(held, mask));
  });
  stream.on("close", () => copy(held.length));
}
