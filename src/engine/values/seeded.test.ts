import { expect, test } from "vitest";
import { Seeded } from "./seeded.js";

test("a seed gives the same values on every machine, because snapshots hold them", () => {
  const stream = new Seeded(1, "ids");
  expect([stream.uint32(), stream.float(), stream.text(6, "abcdef")]).toMatchInlineSnapshot(`
    [
      1105049056,
      0.8427609836793447,
      "bcdadc",
    ]
  `);
});

test("seeds and names each give a stream of their own", () => {
  const firsts = ["a", "b"].flatMap((name) =>
    Array.from({ length: 500 }, (_, seed) => new Seeded(seed, name).uint32()),
  );
  expect(new Set(firsts).size).toBe(1000);
});
