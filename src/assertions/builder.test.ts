import { z } from "zod";
import { expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";
import { createBuilder } from "./index.js";

const order = z.object({
  id: z.string().min(1),
  note: z.string().optional(),
  placedAt: z.date(),
  lines: z.array(z.object({ sku: z.string(), quantity: z.number().default(1) })),
  customer: z.object({
    name: z.string(),
    address: z.object({ city: z.string(), zip: z.string() }).nullable(),
  }),
});

const defaults = () => ({
  id: "o-1",
  note: "fragile",
  placedAt: new Date(0),
  lines: [
    { sku: "a", quantity: 1 },
    { sku: "b", quantity: 2 },
  ],
  customer: { name: "Ada", address: { city: "London", zip: "N1" } },
});

const anOrder = createBuilder(order, defaults());

test("with no overrides, a fixture is the defaults", () => {
  expect(anOrder()).toStrictEqual(defaults());
});

test("objects merge at any depth", () => {
  expect(anOrder({ customer: { address: { city: "Paris" } } }).customer).toEqual({
    name: "Ada",
    address: { city: "Paris", zip: "N1" },
  });
});

test("lists, dates and null replace, undefined removes, and the schema's output is given", () => {
  const overrides = {
    lines: [{ sku: "c" }],
    placedAt: new Date(5),
    customer: { address: null },
    note: undefined,
  };
  expect(anOrder(overrides)).toStrictEqual({
    id: "o-1",
    placedAt: new Date(5),
    lines: [{ sku: "c", quantity: 1 }],
    customer: { name: "Ada", address: null },
  });
});

test("an object may replace null, and may have no prototype", () => {
  const build = createBuilder(order, { ...defaults(), customer: { name: "Ada", address: null } });
  const overrides = Object.assign(Object.create(null), { customer: { address: { city: "Oslo", zip: "1" } } });
  expect(build(overrides).customer.address).toEqual({ city: "Oslo", zip: "1" });
});

test("fixtures share nothing with each other or with the defaults", () => {
  const given = { data: { list: [1] } };
  const build = createBuilder(z.object({ data: z.any() }), given);
  given.data.list.push(2);
  build().data.list.push(3);
  expect(build()).toEqual({ data: { list: [1] } });
});

test("an override that breaks the schema fails, and is named", () => {
  // @ts-expect-error no such key
  expect(failure(() => anOrder({ id: "", customer: { nmae: "Bob" } }))).toEqual([
    "The fixture does not fit the schema.",
    "  id: Too small: expected string to have >=1 characters",
    "  customer.nmae: the schema has no such key, so its value would be lost",
  ]);
});

test("the defaults must name every key, if only as undefined", () => {
  const { note: _note, ...rest } = defaults();
  // @ts-expect-error `note` is missing
  expect(failure(() => createBuilder(order, rest))).toEqual([
    "The default fixture does not fit the schema.",
    "  note: not set. Give it a default, which may be `undefined`",
  ]);
  expect(createBuilder(order, { ...rest, note: undefined })()).toStrictEqual(rest);
});

test("what cannot be built from is refused", () => {
  const slow = z.object({}).refine(async () => true);
  expect([
    failure(() => createBuilder(slow, {}))[0],
    failure(() => createBuilder(order, [] as never))[0],
    failure(() => anOrder(0 as never))[0],
    failure(() => createBuilder(1 as never, {} as never))[0],
  ]).toEqual([
    "createBuilder takes a synchronous schema. Give it the schema without its async checks.",
    "createBuilder takes its defaults as a plain object, and was given a list.",
    "A builder takes its overrides as a plain object, and was given 0.",
    expect.stringMatching(/^createBuilder takes a Standard Schema/),
  ]);
});
