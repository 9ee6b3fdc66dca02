import type { Random } from "../ports/random.js";
import { offBridge } from "../port-logic/off-bridge.js";
import { checkRange, checkSize } from "../port-logic/random.js";

/** Cryptographically strong chance, from node:crypto. */
export function createCryptoRandom(): Random {
  const { randomBytes, randomInt, randomUUID } = process.getBuiltinModule("node:crypto");
  return {
    uuid: () => offBridge(randomUUID),
    // A double holds 53 bits, and one draw gives fewer than 48.
    float: () => offBridge(() => randomInt(2 ** 27) * 2 ** 26 + randomInt(2 ** 26)) / 2 ** 53,
    int(min, max) {
      checkRange(min, max);
      return offBridge(() => randomInt(min, max));
    },
    bytes(size) {
      checkSize(size);
      return offBridge(() => randomBytes(size));
    },
  };
}
