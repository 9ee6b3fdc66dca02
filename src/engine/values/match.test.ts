import { P } from "ts-pattern";
import { expect, test } from "vitest";
import { matches } from "./match.js";

test.for([
  [{ a: "1" }, true],
  [{ a: "2" }, false],
  [{ a: "1", b: "2" }, false],
] as const)("headers of a: 1 match headers of %j: %s", ([fields, isMatch]) => {
  expect(matches(new Headers({ A: "1" }), new Headers(fields))).toBe(isMatch);
});

test("a pattern works inside a negated container", () => {
  const noText = expect.not.arrayContaining([P.string]);
  expect([matches(noText, [1]), matches(noText, [1, "a"])]).toEqual([true, false]);
});
