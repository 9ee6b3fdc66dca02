/** Chance. Cryptographically strong in production, so it is fit for tokens and keys. */
export interface Random {
  /** A version 4 UUID, in lower case. */
  uuid(): `${string}-${string}-${string}-${string}-${string}`;
  /** A number from 0 up to, and not including, 1. */
  float(): number;
  /**
   * A whole number from `min` up to, and **not including**, `max`, as node:crypto's `randomInt` gives:
   * a die is `int(1, 7)`. Each is equally likely. `max - min` must be from 1 to 2^48 - 1.
   */
  int(min: number, max: number): number;
  /** A new Buffer of `size` random bytes. */
  bytes(size: number): Buffer<ArrayBuffer>;
}
