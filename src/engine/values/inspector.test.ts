import { expect, test } from "vitest";
import { closureOf, privateFieldsOf } from "./inspector.js";

test("an instance's private fields are read by name, and nothing is left on the process", () => {
  class Money {
    readonly #cents = 5;
    readonly #currency = { code: "EUR" };
    readonly shown = `${this.#cents} ${this.#currency.code}`;
  }
  const before = Reflect.ownKeys(process);
  expect(Object.fromEntries(privateFieldsOf(new Money()))).toEqual({
    "#cents": 5,
    "#currency": { code: "EUR" },
  });
  expect([privateFieldsOf({ id: 1 }), Reflect.ownKeys(process)]).toEqual([[], before]);
});

test("a function holds the variables of its maker, or its bound this", () => {
  const held = { id: 1 };
  const make = (value: object) => () => value;
  expect([make(held), Math.abs.bind(held), Math.abs].map(closureOf)).toEqual([[held], [held], []]);
});
