import fc from "fast-check";
import { isMatching, P } from "ts-pattern";
import { expect, test } from "../vitest/index.js";
import { LazyList, matches, wantsText } from "../engine/index.js";

class Point {
  x = 1;
}

function cycle(name: string) {
  const node: Record<string, unknown> = { name };
  node.self = node;
  return node;
}

class Bag {
  readonly #items: unknown[];
  constructor(...items: unknown[]) {
    this.#items = items;
  }
  [Symbol.iterator]() {
    return this.#items.values();
  }
}

function formOf(value: string) {
  const form = new FormData();
  form.append("a", value);
  return form;
}

const KEY = Symbol("key");
const cookies = (...values: string[]) =>
  new Headers(values.map((value) => ["set-cookie", value] as [string, string]));
const temporal = (text: string) =>
  Object.create({ [Symbol.toStringTag]: "Temporal.PlainDate", toString: () => text });
const lazy = (...items: unknown[]) => new LazyList(items.length, (at) => items[at]);

test.for<[string, unknown, unknown]>([
  ["symbols' fields", { [KEY]: P.number }, { [KEY]: 1 }],
  ["a hidden symbol and none", {}, Object.defineProperty({}, KEY, { value: 1 })],
  ["iterables", new Bag(P.number, 2), new Bag(1, 2)],
  ["forms", formOf("1"), formOf("1")],
  ["Temporal's values", temporal("2020-01-01"), temporal("2020-01-01")],
  ["NaN", Number.NaN, Number.NaN],
  ["an undefined field and an absent one", { a: 1, b: undefined }, { a: 1, c: undefined }],
  ["a plain object and an instance", { x: 1 }, new Point()],
  ["dates", new Date(5), new Date(5)],
  ["URLs", new URL("https://a.test/x"), new URL("https://a.test/x")],
  ["query parameters", new URLSearchParams("a=1"), new URLSearchParams("a=1")],
  ["headers", new Headers({ a: "1" }), new Headers({ A: "1" })],
  ["a Uint8Array and a Buffer", Uint8Array.of(1, 2), Buffer.of(1, 2)],
  ["errors", new Error("boom"), new Error("boom")],
  ["sets in another order", new Set([1, 2]), new Set([2, 1])],
  ["a set whose first pattern fits both members", new Set([P.number, P.number.gt(5)]), new Set([9, 1])],
  ["a map with a pattern", new Map([["a", P.string]]), new Map([["a", "x"]])],
  ["cycles", cycle("a"), cycle("a")],
  ["a deep asymmetric matcher", { a: [{ b: expect.any(Number) }] }, { a: [{ b: 1 }] }],
  ["a deep P pattern", { a: [{ b: P.number }] }, { a: [{ b: 1 }] }],
  ["an optional field that is absent", { a: P.optional(1) }, {}],
  ["a P pattern inside objectContaining", expect.objectContaining({ a: P.number }), { a: 1, b: 2 }],
  ["a P pattern inside arrayContaining", expect.arrayContaining([P.string]), [1, "a"]],
  ["a pattern for a lazy list", P.array(P.number), lazy(1, 2)],
  ["arrayContaining and a lazy list", expect.arrayContaining([2, 1]), lazy(1, 2, 3)],
  ["not.arrayContaining and a lazy list", expect.not.arrayContaining([2, 4]), lazy(1, 2, 3)],
  ["another asymmetric matcher and a lazy list", expect.any(Array), lazy(1)],
  ["an absent key that every object inherits", { constructor: undefined }, {}],
  ["data with a key named asymmetricMatch", { asymmetricMatch: 1 }, { asymmetricMatch: 1 }],
])("%s match", ([, expected, actual]) => {
  expect(matches(expected, actual)).toBe(true);
});

const shared = { a: 1 };

test.for<[string, unknown, unknown]>([
  ["zeros of either sign", 0, -0],
  ["objectContaining and an absent field", expect.objectContaining({ a: undefined }), {}],
  ["objectContaining and a symbol's field", expect.objectContaining({ [KEY]: 1 }), { [KEY]: 2 }],
  ["not.objectContaining", expect.not.objectContaining({ a: P.number }), { a: 1 }],
  ["symbols' fields", { [KEY]: 1 }, { [KEY]: 2 }],
  ["an extra symbol", {}, { [KEY]: 1 }],
  ["a missing symbol", { [KEY]: 1 }, {}],
  ["an inherited field and an own one", { a: 1 }, Object.create({ a: 1 })],
  ["what two iterables yield", new Bag(1), new Bag(2)],
  ["two iterables' fields", new Bag(1), Object.assign(new Bag(1), { a: 1 })],
  ["iterables of two classes", new Bag(1), new (class extends Bag {})(1)],
  ["iterators, which cannot be read twice", [1].values(), [1].values()],
  ["forms", formOf("1"), formOf("2")],
  ["two cookies and the last of them", cookies("b"), cookies("a", "b")],
  ["Temporal's values", temporal("2020-01-01"), temporal("2020-01-02")],
  ["a number and its text", 1, "1"],
  ["null and undefined", { a: null }, {}],
  ["an object and null", {}, null],
  ["a string and an object", "a", {}],
  ["an extra field", { a: 1 }, { a: 1, b: 2 }],
  ["a missing field", { a: 1, b: 2 }, { a: 1 }],
  ["an extra item", [1], [1, 2]],
  ["a missing item", [1, undefined], [1]],
  ["items in another order", [1, 2], [2, 1]],
  ["a list and an object", [], {}],
  ["an empty object and a date", {}, new Date(5)],
  ["dates", new Date(5), new Date(6)],
  ["URLs", new URL("https://a.test/x"), new URL("https://a.test/y")],
  ["query parameters", new URLSearchParams("a=1"), new URLSearchParams("a=2")],
  ["headers", new Headers({ a: "1" }), new Headers({ a: "2" })],
  ["bytes", Buffer.of(1, 2), Buffer.of(1, 3)],
  ["errors' messages", new Error("a"), new Error("b")],
  ["errors' names", new Error("a"), new TypeError("a")],
  ["errors' codes", new Error("a"), Object.assign(new Error("a"), { code: 1 })],
  ["sets of two sizes", new Set([1]), new Set([1, 2])],
  ["two patterns that fit one member", new Set([P.string, P.string.length(1)]), new Set(["a", 1])],
  ["maps", new Map([["a", 1]]), new Map([["a", 2]])],
  ["cycles", cycle("a"), cycle("b")],
  ["one object against two", [shared, shared], [{ a: 1 }, { a: 2 }]],
  ["a cycle and a chain", cycle("a"), { name: "a", self: { name: "b" } }],
  ["a chain and a cycle", { name: "a", self: { name: "b" } }, cycle("a")],
  ["an asymmetric matcher", { a: expect.any(String) }, { a: 1 }],
  ["a P pattern", { a: P.string }, { a: 1 }],
  ["a matcher and an absent field", { a: expect.any(Number) }, {}],
  ["a pattern beside an extra field", { a: P._ }, { a: 1, b: 2 }],
  ["arrayContaining and a lazy list", expect.arrayContaining([1, 4]), lazy(1, 2, 3)],
  ["not.arrayContaining and a lazy list", expect.not.arrayContaining([1]), lazy(1, 2, 3)],
])("%s differ", ([, expected, actual]) => {
  expect(matches(expected, actual)).toBe(false);
});

test("a stub is not taken for a matcher, and comparing it calls nothing", ({ journal }) => {
  expect(matches(journal.stub("a"), 1)).toBe(false);
  expect(journal.calls).toEqual([]);
});

test("a spread P.array takes any number of items, as it does in ts-pattern", () => {
  const digits = fc.array(fc.integer({ min: 0, max: 1 }), { maxLength: 2 });
  const property = fc.property(digits, digits, fc.array(fc.nat(1), { maxLength: 5 }), (head, tail, list) => {
    const pattern = [...head, ...P.array(1), ...tail];
    return matches(pattern, list) === isMatching(pattern as never, list);
  });
  expect(fc.check(property, { seed: 1, numRuns: 1000 }).counterexample).toBe(null);
});

test("two spreads in a list are refused", () => {
  expect(() => matches([...P.array(1), ...P.array(2)], [])).toThrow(
    "A list can hold only one `...P.array()`.",
  );
});

test("without patterns, it agrees with toEqual on JSON", () => {
  const small = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, "1", null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "toString"), tie("value")),
    ),
  })).value;
  const property = fc.property(small, small, (a, b) => {
    const isEqual = expect.arrayContaining([a]).asymmetricMatch([b]);
    return matches(a, b) === isEqual && matches(a, structuredClone(a));
  });
  expect(fc.check(property, { seed: 1, numRuns: 1000 }).counterexample).toBe(null);
});

test("strings and patterns for strings want text", () => {
  const wanting = ["a", P.string, P.string.includes("a"), expect.any(String), expect.stringMatching(/a/)];
  expect(wanting.map(wantsText)).toEqual([true, true, true, true, true]);
  const others = [1, {}, P._, expect.any(Number), expect.objectContaining({})];
  expect(others.map(wantsText)).toEqual([false, false, false, false, false]);
});

test("URLs are compared by their text, and an object never matches a primitive", () => {
  const url = (path: string) => new URL(path, "https://a.test");
  expect([matches(url("/a"), url("/a")), matches(url("/a"), url("/b"))]).toEqual([true, false]);
  expect([matches({}, null), matches(null, {}), matches(Number.NaN, Number.NaN)]).toEqual([
    false,
    false,
    true,
  ]);
});

test("a pair that failed for one member of a set is not taken to match later", () => {
  const [wanted, found] = [{ n: 1 }, { n: 2 }];
  const sets = [new Set([wanted, { n: P.number }]), new Set([found, { n: 1 }])];
  expect(matches([sets[0], 1], [sets[1], 1])).toBe(true);
  expect(matches([sets[0], wanted], [sets[1], found])).toBe(false);
});
