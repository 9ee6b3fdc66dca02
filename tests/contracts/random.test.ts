import { randomBytes, randomInt } from "node:crypto";
import fc from "fast-check";
import { createCryptoRandom } from "stillport/adapters";
import { randomContract } from "stillport/contracts";
import { createFakePorts } from "stillport/fakes";
import { expect, test } from "vitest";

test.for(randomContract)("$name", ({ run }) => run(createCryptoRandom()));

function verdict(call: () => unknown) {
  try {
    return typeof call();
  } catch (error) {
    return [(error as Error).name, (error as NodeJS.ErrnoException).code];
  }
}

test("the fake takes and refuses the ranges that node:crypto does", () => {
  const { random } = createFakePorts();
  const edges = fc.constantFrom(0, 1, -1, 0.5, Number.NaN, 2 ** 48 - 1, 2 ** 48, 2 ** 53 - 1, -(2 ** 53));
  const bound = fc.oneof(edges, fc.integer(), fc.maxSafeInteger());
  fc.assert(
    fc.property(bound, bound, (min, max) => {
      expect(verdict(() => random.int(min, max))).toEqual(verdict(() => randomInt(min, max)));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.for([0, 1, -1, Number.NaN, 2 ** 31, "1", null] as number[])(
  "bytes(%s) ends as in node:crypto",
  (size) => {
    expect(verdict(() => createFakePorts().random.bytes(size))).toEqual(verdict(() => randomBytes(size)));
  },
);
