import { checkContract, randomContract } from "../../contracts/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts, type FakeRandom } from "../index.js";

const sample = (random: FakeRandom) => [
  random.uuid(),
  random.float(),
  random.int(0, 1024),
  random.bytes(4).toString("hex"),
];

describe("the contract", () => {
  test.for(randomContract)("$name", ({ run }, { random }) => run(random));

  test("fails a source whose int has the bias of a remainder", async ({ random }) => {
    const int = (min: number, max: number) =>
      max === 3 * 2 ** 30 ? random.int(0, 2 ** 32) % max : random.int(min, max);
    await expect(checkContract(randomContract, (run) => run({ ...random, int }))).rejects.toThrow(
      "1 of 7 contract cases failed:\n- int favours no part of a range",
    );
  });
});

test("a seed always gives the same values, so a snapshot can hold them", ({ random }) => {
  expect(sample(random)).toMatchInlineSnapshot(`
    [
      "435ed022-46ac-4792-af45-9a165f739098",
      0.937475145410235,
      363,
      "fc24c00d",
    ]
  `);
});

test("another seed gives other values", ({ random }) => {
  const values = [...sample(random), ...sample(createFakePorts({ seed: "other" }).random)];
  expect(new Set(values).size).toBe(8);
});

test("draws from one method do not shift another's", ({ random }) => {
  const bytes = random.bytes(4).toString("hex");
  const [int, float, uuid] = [random.int(0, 1024), random.float(), random.uuid()];
  expect([uuid, float, int, bytes]).toEqual(sample(createFakePorts().random));
});

test("a value can be scripted", ({ random, journal }) => {
  journal.on(random.int).returns(6, { times: 1 });
  expect([random.int(1, 7), random.int(0, 1)]).toEqual([6, 0]);
});

test.for<[string, (random: FakeRandom) => unknown]>([
  ["random.int takes two safe integers, and was given 1 and '6'.", ({ int }) => int(1, "6" as never)],
  ["random.int(3, 3) has nothing to pick: max is left out, so it must be above min.", ({ int }) => int(3, 3)],
  [
    "random.int(-1, 281474976710655) is too wide: max - min must be below 2^48. For more, use random.bytes.",
    ({ int }) => int(-1, 2 ** 48 - 1),
  ],
  ["random.bytes takes a whole number from 0 to 2^31 - 1, and was given -1.", ({ bytes }) => bytes(-1)],
])("says: %s", ([message, call], { random }) => {
  expect(() => call(random)).toThrow(message);
});
