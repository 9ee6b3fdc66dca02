import { expect, test } from "vitest";
import { overEarlier, overReal } from "./partial-fake.js";

const send = () => {};

function cyclic(fields: object) {
  const literal: Record<string, unknown> = { ...fields };
  return Object.assign(literal, { self: literal });
}

test.for<[object, unknown, object]>([
  [{ a: { x: 1 } }, { a: { x: 0, y: 2 }, b: 3 }, { a: { x: 1, y: 2 }, b: 3 }],
  [{ a: {} }, { a: { y: 2 } }, { a: {} }],
  [{ a: [1] }, { a: [0, 2] }, { a: [1] }],
  [{ a: { x: 1 } }, { a: [0] }, { a: { x: 1 } }],
])("%j over %j is %j, whether that is an earlier fake or is real", ([fake, other, whole]) => {
  expect(overEarlier(fake, other)).toEqual(whole);
  expect({ ...(other as object), ...overReal(fake, other) }).toEqual(whole);
});

test("settings are copied, and a first fake with methods is not", () => {
  const [settings, client] = [{ retries: 1 }, { send }];
  Object.assign(overEarlier(settings, undefined), { retries: 2 });
  expect(settings).toEqual({ retries: 1 });
  expect(overEarlier(client, undefined)).toBe(client);
});

test("a part that is new, or was given before, keeps its identity", () => {
  const part = { retries: 1 };
  const whole = overEarlier({ old: part, added: part }, { old: part });
  expect(Object.values(whole).map((value) => value === part)).toEqual([true, true]);
});

const shared = { send, retries: 1 };

test.for<[string, object, unknown]>([
  ["there is no real one", { a: { x: 1 } }, undefined],
  ["the real one lacks its part", { a: { x: 1 } }, {}],
  ["it leaves nothing out", { a: { x: 1 } }, { a: { x: 2 } }],
  ["its part is the real one", { a: shared }, { a: shared }],
  ["its part is a group of methods", { a: { send } }, { a: shared }],
])("a fake is not copied when %s", ([, fake, real]) => {
  expect(overReal(fake, real)).toBe(fake);
});

test.for([overEarlier, overReal])("literals that hold themselves are joined", (over) => {
  expect(over(cyclic({ a: 1 }), cyclic({ b: 2 }))).toHaveProperty("self.self.b", 2);
});
