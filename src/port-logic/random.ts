/** The widest range that node:crypto's `randomInt` takes. */
const WIDEST_RANGE = 2 ** 48 - 1;
const MOST_BYTES = 2 ** 31 - 1;

const inspect = (value: unknown): string => process.getBuiltinModule("node:util").inspect(value);
const wrongType = (message: string): Error =>
  Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_TYPE" });
const outOfRange = (message: string): Error =>
  Object.assign(new RangeError(message), { code: "ERR_OUT_OF_RANGE" });

/** Refuses what `randomInt(min, max)` refuses, with the same class and code. */
export function checkRange(min: number, max: number): void {
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max)) {
    throw wrongType(`random.int takes two safe integers, and was given ${inspect(min)} and ${inspect(max)}.`);
  }
  if (max <= min) {
    throw outOfRange(
      `random.int(${min}, ${max}) has nothing to pick: max is left out, so it must be above min.`,
    );
  }
  if (max - min > WIDEST_RANGE) {
    throw outOfRange(
      `random.int(${min}, ${max}) is too wide: max - min must be below 2^48. For more, use random.bytes.`,
    );
  }
}

/** Refuses what `randomBytes(size)` refuses, and a fraction, which that would cut. */
export function checkSize(size: number): void {
  if (Number.isInteger(size) && size >= 0 && size <= MOST_BYTES) return;
  const message = `random.bytes takes a whole number from 0 to 2^31 - 1, and was given ${inspect(size)}.`;
  throw typeof size === "number" ? outOfRange(message) : wrongType(message);
}
