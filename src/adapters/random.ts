import { randomBytes, randomInt, randomUUID } from "node:crypto";
import type { Random } from "../ports/random.js";
import { checkRange, checkSize } from "../port-logic/random.js";

/** Cryptographically strong chance, from node:crypto. */
export function createCryptoRandom(): Random {
  return {
    uuid: () => randomUUID(),
    // A double holds 53 bits, and one draw gives fewer than 48.
    float: () => (randomInt(2 ** 27) * 2 ** 26 + randomInt(2 ** 26)) / 2 ** 53,
    int(min, max) {
      checkRange(min, max);
      return randomInt(min, max);
    },
    bytes(size) {
      checkSize(size);
      return randomBytes(size);
    },
  };
}
