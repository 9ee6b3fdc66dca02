import { expect, test } from "vitest";
import { Border, Fragment } from "./border.js";

class Part {
  run() {}
}

function paired(original: object = new Part()) {
  const [border, standIn] = [new Border(), new Part()];
  border.add(standIn, original);
  border.show(original, standIn);
  return { border, standIn, original };
}

test.for([new Part(), () => {}])("a part leaves as its stand-in, and comes back as itself", (part) => {
  const { border, standIn } = paired(part);
  expect(border.outward(part)).toBe(standIn);
  expect(border.inward(standIn)).toBe(part);
});

test.for(["inward", "outward"] as const)("only a bare instance that goes %s is data from then on", (way) => {
  const { border, standIn, original } = paired();
  const values = [new Part(), {}, standIn, original];
  for (const value of values) border[way](value);
  expect(values.map((value) => border.isData(value))).toEqual([true, false, false, false]);
  expect(values.map((value) => border.isKnown(value))).toEqual([true, false, false, true]);
});

test("a fragment is built on its way in", () => {
  expect(new Border().inward(new Fragment(() => "built"))).toBe("built");
});

test("a list is copied on its way in only if it holds a query", () => {
  const [query, part] = [paired(Promise.resolve()), paired()];
  expect(query.border.inward([1, query.standIn])).toEqual([1, query.original]);
  const list = [part.standIn];
  expect(part.border.inward(list)).toBe(list);
});
