import assert from "node:assert/strict";
import { z } from "zod";
import type { Random } from "../ports/random.js";
import { type Contract, defineContract } from "./contract.js";

const draw = <T>(times: number, next: () => T): T[] => Array.from({ length: times }, next);

/** Checks that about `share` of the draws pass. Chance alone misses by this much less than once in 10^14 runs. */
function assertShare(passes: readonly boolean[], share: number): void {
  const seen = passes.filter(Boolean).length / passes.length;
  const margin = 8 * Math.sqrt((share * (1 - share)) / passes.length);
  assert.ok(Math.abs(seen - share) < margin, `a share of ${seen} passed, where ${share} should`);
}

/** What every source of chance does. */
export const randomContract: Contract<Random> = defineContract<Random>({
  "a UUID is of version 4, in lower case, and new each time": ({ uuid }) => {
    const ids = draw(500, uuid);
    for (const id of ids) assert.equal(z.uuidv4().parse(id), id.toLowerCase());
    assert.equal(new Set(ids).size, 500);
    assert.deepEqual(new Set(ids.map((id) => id[19])), new Set("89ab"));
  },

  "a float is spread evenly from 0 up to 1, to its last bit": ({ float }) => {
    const floats = draw(4000, float);
    assert.ok(floats.every((value) => value >= 0 && value < 1));
    assertShare(
      floats.map((value) => value < 0.25),
      0.25,
    );
    assertShare(
      floats.map((value) => (value * 2 ** 53) % 2 === 1),
      0.5,
    );
  },

  "int includes min and leaves out max": ({ int }) => {
    assert.deepEqual(new Set(draw(500, () => int(-2, 3))), new Set([-2, -1, 0, 1, 2]));
    assert.equal(int(Number.MAX_SAFE_INTEGER - 1, Number.MAX_SAFE_INTEGER), Number.MAX_SAFE_INTEGER - 1);
  },

  "int favours no part of a range, however wide": ({ int }) => {
    for (const third of [1, 2 ** 30, 2 ** 46]) {
      assertShare(
        draw(4000, () => int(0, third * 3) < third),
        1 / 3,
      );
    }
    assertShare(
      draw(4000, () => int(0, 2 ** 48 - 1) % 2 === 1),
      0.5,
    );
  },

  "int refuses an empty or too wide range, and bounds that are not safe integers": ({ int }) => {
    for (const max of [0, -1, 2 ** 48]) {
      assert.throws(() => int(0, max), { name: "RangeError", code: "ERR_OUT_OF_RANGE" });
    }
    for (const bound of [1.5, Number.NaN, Infinity, 2 ** 53, "3", undefined] as number[]) {
      assert.throws(() => int(0, bound), { name: "TypeError", code: "ERR_INVALID_ARG_TYPE" });
      assert.throws(() => int(bound, 9), { name: "TypeError", code: "ERR_INVALID_ARG_TYPE" });
    }
  },

  "bytes gives a Buffer of its own, with every value in it": ({ bytes }) => {
    const small = bytes(5);
    assert.ok(Buffer.isBuffer(small));
    assert.deepEqual([small.length, small.buffer.byteLength, bytes(0).length], [5, 5, 0]);
    assert.equal(new Set(bytes(100_000)).size, 256);
    assert.notDeepEqual(bytes(16), bytes(16));
  },

  "bytes refuses a size that is not a whole number in range": ({ bytes }) => {
    for (const size of [-1, 1.5, Number.NaN, 2 ** 31]) {
      assert.throws(() => bytes(size), { name: "RangeError", code: "ERR_OUT_OF_RANGE" });
    }
    assert.throws(() => bytes("4" as never), { name: "TypeError", code: "ERR_INVALID_ARG_TYPE" });
  },
});
