// Outside Stillport's tests, a port does what the bare value does.
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { definePort, realOf, wirePorts, withPorts } from "./index.js";

let count = 0;
const portOf = <T extends object>(real: T): T => definePort(`bare.${count++}`, real);

const createShelf = () => ({
  size: 1,
  none: null,
  box: { open: (): string => "first" } as { open(): string } | (() => string),
  Item: class {
    readonly kind = "item";
  },
  tagged: Object.assign(() => 1, { tag: "a" }),
  sizePlus(this: { size: number }, more: number) {
    return this.size + more;
  },
  arrow: () => 1,
  *[Symbol.iterator]() {
    yield this.size;
  },
});

test.for<[string, (shelf: any) => unknown]>([
  ["keys and membership", (s) => [Object.keys(s), "size" in s, "absent" in s, Object.hasOwn(s, "absent")]],
  ["the language's own members", (s) => [s.toString === {}.toString, s.constructor === Object, s.toJSON]],
  [
    "call, apply and bind",
    (s) => (["call", "apply", "bind"] as const).map((key) => s.tagged[key] === Date[key]),
  ],
  ["a method on another object", (s) => [s.sizePlus.call({ size: 5 }, 1), s.sizePlus.apply(s, [2])]],
  ["a function's members", (s) => [Object.keys(s.tagged), s.tagged.tag, s.arrow.prototype, s.tagged.toJSON]],
  [
    "a class among its members",
    (s) => [new s.Item().kind, new s.Item() instanceof s.Item, s instanceof s.Item],
  ],
  ["a member taken twice", (s) => [s.box === s.box, s.arrow === s.arrow, typeof s.box]],
  [
    "a member that is replaced",
    (s) => [s.box, (s.box = { open: () => "next" }), s.box].map((box) => box.open()),
  ],
  ["a group that becomes a function", (s) => [typeof s.box, Object.assign(s, { box: () => "called" }).box()]],
  ["deletion", (s) => [delete s.size, "size" in s]],
  ["a definition", (s) => [Object.defineProperty(s, "added", { value: 2 }).added, Object.keys(s)]],
  ["a getter's definition", (s) => Object.defineProperty(s, "added", { get: () => 2 }).added],
  ["a new prototype", (s) => [Object.setPrototypeOf(s, { above: 1 }).above, Object.getPrototypeOf(s)]],
  ["an heir", (s) => [Object.assign(Object.create(s), { size: 7 }).sizePlus(1), s.size]],
  ["iteration", (s) => [...s]],
  ["printing", (s) => [inspect(s), inspect(s.box), inspect(s.tagged), JSON.stringify(s)]],
])("%s", ([, use]) => {
  expect(use(portOf(createShelf()))).toStrictEqual(use(createShelf()));
});

test("a frozen object refuses changes, and the port cannot be frozen", () => {
  const frozen = portOf(Object.freeze({ a: 1 }));
  expect([Reflect.set(frozen, "a", 2), Reflect.deleteProperty(frozen, "a")]).toEqual([false, false]);
  expect(() => Object.freeze(frozen)).toThrow("cannot be frozen. Freeze what you give to definePort.");
});

test("a method that is put back is the real one again, and another port's stays a port", () => {
  const [real, other] = [createShelf(), portOf(createShelf())];
  const { arrow } = real;
  const shelf = portOf(real);
  Object.defineProperty(shelf, "arrow", { value: shelf.arrow });
  shelf.tagged = other.tagged;
  expect([real.arrow === arrow, real.tagged === other.tagged]).toEqual([true, true]);
});

test("a method under a symbol runs on the real object", () => {
  expect([...portOf(new Set([1]))]).toEqual([1]);
});

test("a subclass's instance keeps its base's fields, and they can be assigned", () => {
  const Base = portOf(
    class {
      hook = (): string => "first";
      size = 1;
    },
  );
  const instance = new (class extends Base {})();
  const before = instance.hook();
  instance.hook = () => "second";
  expect([before, instance.hook()]).toEqual(["first", "second"]);
  expect(Object.getOwnPropertyDescriptor(instance, "size")).toMatchObject({ value: 1 });
});

test("instances of two class ports are told apart, whichever implementation made them", () => {
  class Real {
    readonly kind: string = "real";
  }
  class Other {
    readonly kind: string = "other";
  }
  const [One, Two] = [definePort("bare.One", Real), portOf(Other)];
  expect([new Two() instanceof One, new Other() instanceof One]).toEqual([false, false]);
  const both = () => [new Real() instanceof One, new Other() instanceof One];
  expect(withPorts({ "bare.One": Other }, both)).toEqual([true, true]);
});

test("an instance of another port is handed over as it is", () => {
  class Holder {
    constructor(readonly held?: object) {}
    holds(item: object): boolean {
      return item === this.held;
    }
  }
  const item = portOf(createShelf());
  const holder = new (portOf(Holder))(item);
  expect([holder.held === item, holder.holds(item)]).toEqual([true, true]);
});

test("a name is free again after a pause, as when its module is reloaded", async () => {
  definePort("bare.reloaded", { version: 1 });
  await Promise.resolve();
  expect(definePort("bare.reloaded", { version: 2 }).version).toBe(2);
});

describe("a lazy port", () => {
  const lazy = () => definePort.lazy(`bare.${count++}`, () => new Map([["a", 1]]));

  test("is not constructed by printing it", () => {
    expect(inspect(lazy())).toMatch(/^\[port bare\.\d+]$/);
  });

  test("is constructed by a question about its members or its class", () => {
    const plain = definePort.lazy(`bare.${count++}`, () => ({ a: 1 }));
    expect(["get" in lazy(), lazy() instanceof Map, Object.hasOwn(plain, "a")]).toEqual([true, true, true]);
  });

  test("says so if it is called and is no function", () => {
    expect(() => Reflect.apply(lazy() as never, undefined, [])).toThrow(/^bare\.\d+ is not a function\.$/);
  });
});

describe("a port that is wired later", () => {
  test("seems to have no symbols and no then", () => {
    const port = definePort<object>("bare.never");
    expect([Reflect.get(port, Symbol.iterator), Reflect.get(port, "then")]).toEqual([undefined, undefined]);
    expect(() => realOf(port)).toThrow('In a test, import `test` from "stillport/vitest"');
  });

  test("hands out groups and bound methods beforehand", () => {
    const queue = definePort<{ name(): string; jobs: { add(job: string): string } }>("bare.queue");
    const { name, jobs } = queue;
    const addMail = jobs.add.bind(jobs, "mail");
    wirePorts({ "bare.queue": { name: () => "main", jobs: { add: (job: string) => `added ${job}` } } });
    expect([name(), addMail(), queue.name === name, typeof queue.jobs]).toEqual([
      "main",
      "added mail",
      true,
      "object",
    ]);
  });
});

describe("withPorts", () => {
  const first = definePort("bare.first", { say: (): string => "first" });
  const second = definePort("bare.second", { say: (): string => "second" });

  test("leaves a port alone that is given as undefined or as itself", () => {
    const unwired = definePort("bare.unwired");
    const ports = { "bare.first": first, "bare.second": undefined, "bare.unwired": unwired };
    expect(withPorts(ports, () => [first.say(), second.say()])).toEqual(["first", "second"]);
  });

  test("can lead one port to another, which is still looked up at each call", () => {
    const inner = () => withPorts({ "bare.second": { say: () => "inner" } }, first.say);
    expect(withPorts({ "bare.first": second }, () => [first.say(), inner()])).toEqual(["second", "inner"]);
  });
});
