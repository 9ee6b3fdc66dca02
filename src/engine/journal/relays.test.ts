import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import type { Fn } from "../values/objects.js";
import { Relays } from "./relays.js";

const callback = () => "direct";
const newRelays = () =>
  new Relays(
    () => "relayed",
    () => {},
  );
const listOf = (length: number) => Array<Fn>(length).fill(callback);

test.for([
  [true, "relayed"],
  [false, "direct"],
] as const)("a callback crosses as it first did (wanted: %s)", ([isWanted, answer]) => {
  const relays = newRelays();
  const first = relays.of(callback, isWanted);
  expect([first(), first.name]).toEqual([answer, "callback"]);
  expect(relays.of(callback, !isWanted)).toBe(first);
});

test("an emitter finds a relay by its callback", () => {
  const emitter = new EventEmitter().on("row", newRelays().of(callback, true));
  expect(emitter.off("row", callback).listenerCount("row")).toBe(0);
});

test("callbacks in a list or a literal are relayed in a copy", () => {
  const relays = newRelays();
  const [list, literal] = [listOf(100), { id: 1, callback }];
  const relay = relays.of(callback, true);
  expect(relays.within(list, false)).toEqual(Array(100).fill(relay));
  expect(relays.within(literal, true)).toEqual({ id: 1, callback: relay });
  expect([list[0], literal.callback]).toEqual([callback, callback]);
});

test.for<[string, object, boolean]>([
  ["data", { id: 1 }, true],
  ["a long list", listOf(101), true],
  ["a proxy", new Proxy({ callback }, {}), true],
  ["an instance", Object.assign(new EventEmitter(), { callback }), true],
  ["a getter", Object.defineProperty({}, "callback", { get: () => callback, enumerable: true }), true],
  ["a literal for which no relay is wanted", { callback }, false],
])("%s crosses as itself", ([, value, isWanted]) => {
  const relays = newRelays();
  relays.of(callback, true);
  expect(relays.within(value, isWanted)).toBe(value);
});
