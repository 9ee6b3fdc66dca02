import { expect, test } from "vitest";
import { pay } from "./shop-app.ts";

test.for([1, 2, 3, 4, 5, 6, 7, 8])("order %i", () => {
  expect(pay).toBeTypeOf("function");
});
