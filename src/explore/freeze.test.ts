import { AsyncResource } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
import { assertDeterministic, assertIdempotent } from "./index.js";

class Counter {
  name = "visits";
  #count: number;
  constructor(count: number) {
    this.#count = count;
  }
  add() {
    return ++this.#count;
  }
}
class Bus extends EventEmitter {
  rows: number[] = [];
}
class Index extends Map<string, number> {}
class Names extends Set<number> {}
const KEY = Symbol("key");

/** The snapshot is `make(1)` after the first act, and `make(2)` after the second. */
const changing = (make: (acts: number, ports: FakePorts) => unknown) =>
  assertIdempotent((ports) => {
    let acts = 0;
    return { act: () => (ports.clock.now(), acts++), snapshot: () => make(acts, ports) };
  });

const sending = (make: (run: number) => unknown) => {
  let runs = 0;
  return assertDeterministic(({ journal }) => ({
    act: () => journal.record("api", { send(_value: unknown) {} }).send(make(++runs)),
  }));
};

test.each<[string, (acts: number, ports: FakePorts) => unknown]>([
  [
    'snapshot["{ a: 1 } (2)"] was absent, then { a: 1 }',
    (n) => new Set(Array.from({ length: n }, () => ({ a: 1 }))),
  ],
  ['snapshot["{ id: 1 }"] was 1, then 2', (n) => new Map([[{ id: 1 }, n]])],
  [
    'snapshot["1 (2)"] was 1, then 2',
    (n) =>
      new Map<unknown, number>([
        [1, 0],
        ["1", n],
      ]),
  ],
  [
    "snapshot.app.bus.rows[0] was 1, then 2",
    (n) => ({ app: { bus: Object.assign(new Bus(), { rows: [n] }) } }),
  ],
  ["snapshot.#count was 1, then 2", (n) => new Counter(n)],
  ["snapshot.#count was 1, then 2", (n, { journal }) => journal.record("counter", new Counter(n))],
  [".#count was 1, then 2", (n) => new Set([new Counter(n)])],
  [
    "snapshot.size was 1, then 2",
    (n) => ({
      get size() {
        return n;
      },
    }),
  ],
  ["snapshot.Symbol(key) was 1, then 2", (n) => ({ [KEY]: n })],
  ["snapshot.a was 1, then 2", (n) => new Index([["a", n]])],
  ["snapshot.Symbol(key) was 1, then 2", (n) => Object.assign(new Index([["a", 1]]), { [KEY]: n })],
  ["snapshot[1] was 1, then absent", (n) => new Names([n])],
  ["snapshot.a was 1, then 2", (n) => new Proxy({ a: n }, {})],
  ['snapshot.message was "1", then "2"', (n) => new Error(`${n}`)],
  ['snapshot["a (2)"] was "1", then "2"', (n) => new URLSearchParams(`a=0&a=${n}`)],
  ['snapshot was "https://a.test/1", then', (n) => new URL(`https://a.test/${n}`)],
  ['snapshot was "Symbol(1)", then', (n) => Symbol(n)],
  ["snapshot[0] was 1970", (n) => [new Date(n)]],
  ["snapshot[0] was", (n) => [new Uint8Array([n])]],
  ["snapshot[0] was", (n) => [new Uint8Array([n]).buffer]],
  ["snapshot[0] was /1/", (n) => [new RegExp(`${n}`)]],
  ["snapshot[0] was", (n) => [Object(n)]],
  ["snapshot was [], then {}", (n) => (n === 1 ? [] : {})],
  ["snapshot.a was absent, then undefined", (n) => (n === 1 ? {} : { a: undefined })],
  ["snapshot.a was 1, then 2", (n) => ({ a: n, b: n })],
  ["snapshot.a was 1, then 2", (n) => Object.assign(Object.create(null), { a: n })],
])("state %# is seen: %s", async (message, make) => {
  await expect(changing(make)).rejects.toThrow(message);
});

test.each<[string, (acts: number, ports: FakePorts) => unknown]>([
  ["the order of a Set", (n) => new Set([{ a: n }, { a: 3 - n }])],
  ["the order of fields in a key", (n) => new Set([n === 1 ? { a: 1, b: 2 } : { b: 2, a: 1 }])],
  ["listeners", (n) => new Bus().on(`event ${n}`, () => {})],
  ["the fakes that an object holds", (_n, { logger }) => (logger.info("a"), { repo: { logger, rows: [] } })],
  ["functions and promises", (n) => ({ repo: { load: () => n, loading: Promise.resolve(n) } })],
  ["a promise's marks", (n) => ({ job: { done: Object.assign(Promise.resolve(), { [KEY]: n }) } })],
  [
    "a timer that is set again",
    (n, { clock }) => ({ job: { timer: clock.setTimeout(() => {}, n).close() } }),
  ],
  ["an async context", () => ({ job: { context: new AsyncResource("job") } })],
  ["the journal", (_n, { journal }) => ({ job: { journal } })],
  ["empty collections", () => [new Map(), new Set(), [], {}]],
  ["a cycle", () => ((node: { self?: object }) => Object.assign(node, { self: node }))({})],
])("%s: no change", async (_name, make) => {
  expect(await changing(make)).toEqual({ runs: 1, stoppedShort: false });
});

test.each<(acts: number, ports: FakePorts) => unknown>([
  () => () => {},
  () => [new (class {})()],
  () => ({ rows: [], keys: new Map().keys() }),
  (_n, { email }) => email,
])("state %# shows nothing, and is refused", async (make) => {
  await expect(changing(make)).rejects.toThrow("cannot be compared");
});

test.each<[string, (run: number) => unknown]>([
  [".url was", (n) => new Request(`https://a.test/${n}`)],
  [".method was", (n) => new Request("https://a.test/", { method: ["", "PUT", "GET"][n]! })],
  [".headers.a was", (n) => new Request("https://a.test/", { headers: { a: `${n}` } })],
  [".status was 201", (n) => new Response("", { status: 200 + n })],
  [".headers.a was", (n) => new Response("", { headers: { a: `${n}` } })],
  [".size was 1", (n) => new Blob(["a".repeat(n)])],
  [".type was", (n) => new Blob([], { type: `a/${n}` })],
  [".type was", (n) => new File([], "a", { type: `a/${n}` })],
  [".name was", (n) => new File([], `${n}`)],
  [".size was 1", (n) => new File(["a".repeat(n)], "a")],
  [
    ".name was",
    (n) => (n === 1 ? new Error("a") : Object.defineProperty(new Error("a"), "name", { value: "B" })),
  ],
  [
    ".toJSON() was 1",
    (n) =>
      new (class {
        toJSON() {
          return n;
        }
      })(),
  ],
])("argument %# is compared by %s", async (message, make) => {
  await expect(sending(make)).rejects.toThrow(`call.args[0]${message}`);
});

test.each<[string, (run: number) => unknown]>([
  ["a form's boundary", () => new Request("https://a.test/", { method: "POST", body: new FormData() })],
  ["a live handle", (n) => Object.assign(new Bus(), { rows: [n] })],
  ["a symbol's field", (n) => ({ [KEY]: n })],
  [
    "a getter",
    (n) => ({
      get at() {
        return n;
      },
    }),
  ],
])("%s in an argument is not compared", async (_name, make) => {
  expect(await sending(make)).toEqual({ runs: 2, stoppedShort: false });
});
