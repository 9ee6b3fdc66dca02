import { expect, test } from "vitest";
import { snapshot } from "./snapshot.js";

test.for<[string, () => object, (value: never) => unknown]>([
  ["an array", () => [1], (list: number[]) => list.pop()],
  [
    "an object with no prototype",
    () => Object.assign(Object.create(null), { a: [1] }),
    (o: { a: number[] }) => o.a.pop(),
  ],
  ["a Map's key", () => new Map([[[1], 1]]), (map: Map<number[], 1>) => [...map.keys()][0]?.pop()],
  ["a Map's value", () => new Map([[1, [1]]]), (map: Map<1, number[]>) => map.get(1)?.pop()],
  ["a Set's member", () => new Set([[1], 2]), (set: Set<number[]>) => [...set][0]?.pop()],
  ["a Date", () => new Date(1), (date: Date) => date.setTime(2)],
  ["a URL", () => new URL("https://a.test/"), (url: URL) => (url.pathname = "/b")],
  ["URLSearchParams", () => new URLSearchParams("a=1"), (params: URLSearchParams) => params.delete("a")],
  ["a Buffer", () => Buffer.from("ab"), (bytes: Buffer) => bytes.fill(0)],
  ["a typed array", () => Float64Array.of(1), (numbers: Float64Array) => numbers.fill(0)],
  ["an ArrayBuffer", () => Uint8Array.of(1).buffer, (buffer: ArrayBuffer) => new Uint8Array(buffer).fill(0)],
  [
    "a DataView",
    () => new DataView(Uint8Array.of(1, 2, 3).buffer, 1, 1),
    (view: DataView) => view.setInt8(0, 0),
  ],
])("keeps %s as it was", ([, make, change]) => {
  const value = make();
  const copy = snapshot({ deep: [value] });
  change(value as never);
  expect(copy).toStrictEqual({ deep: [make()] });
});

test("keeps Headers as they were", () => {
  const headers = new Headers({ a: "1" });
  const copy = snapshot(headers);
  headers.delete("a");
  expect([...copy]).toEqual([["a", "1"]]);
});

test("keeps FormData as it was", () => {
  const form = new FormData();
  form.set("a", "1");
  const copy = snapshot(form);
  form.delete("a");
  expect([...copy]).toEqual([["a", "1"]]);
});

test("runs no getter, and leaves it to be read from the original", () => {
  let reads = 0;
  const copy = snapshot({
    get value() {
      return ++reads;
    },
  });
  expect([reads, copy.value]).toEqual([0, 1]);
});

test.for<[string, unknown]>([
  ["a function", () => {}],
  ["a signal", new AbortController().signal],
  ["a stream", new ReadableStream()],
  ["an error", new Error("e")],
  ["a subclass of Map", new (class extends Map {})()],
  ["another class called Headers", new (class Headers extends Map {})()],
  ["another class called FormData", new (class FormData extends Map {})()],
  ["null", null],
])("keeps the identity of %s", ([, value]) => {
  expect(Object.is(snapshot([value])[0], value)).toBe(true);
});

test.for([1, 15, 16, 100])("keeps a cycle of %i objects", (length) => {
  const ring = Array.from({ length }, () => ({ next: {} }));
  ring.forEach((node, at) => (node.next = ring[(at + 1) % length]!));
  const copy = snapshot(ring);
  expect(copy.map((node) => copy.indexOf(node.next as never))).toEqual(
    ring.map((_, at) => (at + 1) % length),
  );
  expect(copy[0]).not.toBe(ring[0]);
});

test("copies a chain 100,000 deep", () => {
  const chain = Array.from({ length: 100_000 }).reduce<object>((next) => ({ next }), {});
  expect(snapshot(chain) === chain).toBe(false);
});

test("copies frozen objects, and keeps a key named __proto__ as data", () => {
  const copy = snapshot(Object.freeze(JSON.parse('{ "__proto__": { "a": 1 } }')));
  expect([Object.entries(copy), copy.a]).toEqual([[["__proto__", { a: 1 }]], undefined]);
});

test("an instance keeps its identity, in a small value and in a large one", () => {
  const order = new (class Order {})();
  expect(snapshot([order])[0]).toBe(order);
  expect(snapshot(new Set([order])).has(order)).toBe(true);
});

test("a field named __proto__ stays a field", () => {
  const [copy] = snapshot(new Set([JSON.parse('{"__proto__":{"isAdmin":true}}')]));
  expect([Object.keys(copy), copy.isAdmin]).toEqual([["__proto__"], undefined]);
});
