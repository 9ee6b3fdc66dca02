import { expect, test } from "vitest";
import { withGetter } from "./getter.js";
import { isFailedAssertion } from "./objects.js";

test.for<[unknown, boolean]>([
  [{ name: "AssertionError" }, true],
  [{ actual: 1, expected: 2 }, true],
  [{ actual: 1 }, false],
  [{ expected: 2 }, false],
  ["AssertionError", false],
  [null, false],
])("%j is a failed assertion: %s", ([error, isOne]) => {
  expect(isFailedAssertion(error)).toBe(isOne);
});

test("a shared getter reads its own owner, and can be spread and deleted as any getter can", () => {
  const owners = [1, 2].map((size) => withGetter({}, "size", () => size));
  expect(owners.map((owner) => ({ ...owner }))).toEqual([{ size: 1 }, { size: 2 }]);
  expect(Reflect.deleteProperty(owners[0]!, "size")).toBe(true);
});
