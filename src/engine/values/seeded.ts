/** A repeatable stream of pseudo-random numbers (the sfc32 generator). Not for secrets. */
export class Seeded {
  #a: number;
  #b: number;
  #c = 0;
  #counter = 1;

  /** Streams with different names are independent, so one fake's draws do not shift another's. */
  constructor(seed: number | string, name: string) {
    let first = 0x811c9dc5;
    let second = 0x9e3779b9;
    const key = `${name}:${seed}`;
    for (let at = 0; at < key.length; at++) {
      first = Math.imul(first ^ key.charCodeAt(at), 0x01000193);
      second = Math.imul(second + key.charCodeAt(at), 0x85ebca6b) ^ (second >>> 15);
    }
    this.#a = first;
    this.#b = second;
    for (let round = 0; round < 12; round++) this.uint32();
  }

  /** A whole number from 0 to 2^32 - 1. */
  uint32(): number {
    const result = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0;
    return result >>> 0;
  }

  /** A number from 0 up to, and not including, 1, with 53 random bits. */
  float(): number {
    return ((this.uint32() >>> 5) * 2 ** 26 + (this.uint32() >>> 6)) / 2 ** 53;
  }

  /** `length` characters of `alphabet`, for names and ids. */
  text(length: number, alphabet: string): string {
    let text = "";
    for (let at = 0; at < length; at++) text += alphabet[this.uint32() % alphabet.length];
    return text;
  }
}
