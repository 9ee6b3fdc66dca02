import { expect, test } from "vitest";

test.for([1, 2, 3, 4, 5, 6, 7, 8])("report %i", (id) => {
  expect(id).toBeGreaterThan(0);
});
