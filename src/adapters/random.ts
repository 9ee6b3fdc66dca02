import type { Random } from "../ports/random.js";

export function createCryptoRandom(): Random {
  return {};
}
