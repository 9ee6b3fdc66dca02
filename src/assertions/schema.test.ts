import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { describe, expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";
import { toFitSchema } from "./index.js";

const LOST = "the schema has no such key, so its value would be lost";
const UNSET = "not set. Set it, or list it in `omit`";

const user = z.object({ id: z.number().optional(), name: z.string(), alias: z.string().optional() });

const faults = (...args: Parameters<typeof toFitSchema>) =>
  failure(() => toFitSchema(...args))
    .slice(1)
    .map((line) => line.trim());

/** A schema of no known library. */
function standard(validate: (value: any) => any): StandardSchemaV1 {
  return { "~standard": { version: 1, vendor: "test", validate } };
}

/** A zod schema with nothing but its Standard Schema face. */
const opaque = (schema: z.ZodType) => standard(schema["~standard"].validate);

describe("toFitSchema", () => {
  test("passes a row that sets or omits every column", () => {
    expect({ name: "Ada", alias: undefined }).toFitSchema(user, { omit: ["id"] });
  });

  test("names each offending field", () => {
    expect(failure(() => expect({ name: 1, nickname: "A" }).toFitSchema(user, { omit: ["id"] }))).toEqual([
      "The row does not fit the schema.",
      "  name: Invalid input: expected string, received number",
      `  nickname: ${LOST}`,
      `  alias: ${UNSET}`,
    ]);
  });

  test("works under .not", () => {
    expect({ name: "Ada" }).not.toFitSchema(user);
    expect(failure(() => expect("a").not.toFitSchema(z.string()))).toEqual([
      "The row fits the schema, and was expected not to.",
    ]);
  });

  test("names a required column once, and omit does not excuse it", () => {
    const missing = ["name: Invalid input: expected string, received undefined"];
    expect(faults({}, user, { omit: ["id", "alias"] })).toEqual(missing);
    expect(faults({}, user, { omit: ["id", "alias", "name"] })).toEqual(missing);
  });

  test("fails on a name in omit that is no column", () => {
    expect(faults({ name: "Ada" }, user, { omit: ["id", "alias", "old"] })).toEqual([
      "old: listed in `omit`, but the schema has no such key",
    ]);
  });

  test("names a stale key even when its value is undefined", () => {
    expect(faults({ old: undefined }, z.object({}))).toEqual([`old: ${LOST}`]);
  });

  test("speaks of the row when it is not an object", () => {
    expect(faults(null, user, { omit: ["id"] })).toEqual([
      "the row: Invalid input: expected object, received null",
    ]);
    expect(faults([1], user)).toEqual(["the row: Invalid input: expected object, received array"]);
    expect(faults({}, z.array(user))).toEqual(["the row: Invalid input: expected array, received object"]);
  });

  test("takes each item of a list as a row", () => {
    expect(faults([{ name: "A", alias: "a" }, { name: "B" }], z.array(user), { omit: ["id"] })).toEqual([
      `[1].alias: ${UNSET}`,
    ]);
  });

  test("finds a lost key at any depth, but asks only the row for all its columns", () => {
    const schema = z.object({ friends: z.array(user).nullable(), byId: z.record(z.string(), user) });
    const row = { friends: [{ name: "A", old: 1 }], byId: { "a-1": { name: "B", older: 1 } } };
    expect(faults(row, schema)).toEqual([`friends[0].old: ${LOST}`, `byId["a-1"].older: ${LOST}`]);
  });

  test("lists the first 50 faults", () => {
    const lines = faults(Array(10_000).fill({ old: 1 }), opaque(z.array(z.object({}))));
    expect(lines.slice(49)).toEqual([`[49].old: ${LOST}`, "… and more"]);
  });
});

describe("a zod schema", () => {
  const shape = { a: z.number().optional() };
  const shape3 = { a: z3.number().optional() };

  test.for<[string, StandardSchemaV1]>([
    ["zod/mini", mini.object({ a: mini.optional(mini.number()) })],
    ["a refinement", z.object(shape).refine(() => true)],
    ["a transform", z.object(shape).transform(() => "text")],
    ["a default", z.object(shape).default({})],
    ["lazy", z.lazy(() => z.object(shape))],
    ["a union", z.union([z.object({ b: z.number() }), z.object(shape)])],
    ["zod 3", z3.object(shape3)],
    ["a zod 3 refinement", z3.object(shape3).refine(() => true)],
    ["a zod 3 brand", z3.object(shape3).brand("row")],
  ])("is seen through %s", ([, schema]) => {
    expect(faults({ old: 1 }, schema)).toEqual([`old: ${LOST}`, `a: ${UNSET}`]);
  });

  test("of zod 3 is seen through an array", () => {
    expect(faults([{}], z3.array(z3.object(shape3)))).toEqual([`[0].a: ${UNSET}`]);
  });

  test.for<[string, StandardSchemaV1]>([
    ["looseObject", z.looseObject(shape)],
    ["an intersection", z.intersection(z.object(shape), z.object({ other: z.number() }))],
    ["preprocess", z.preprocess((row: any) => ({ a: row.a + row.other }), z.object(shape))],
    ["zod 3's passthrough", z3.object(shape3).passthrough()],
    ["zod 3's catchall", z3.object(shape3).catchall(z3.number())],
    ["zod 3's preprocess", z3.preprocess((row: any) => ({ a: row.a + row.other }), z3.object(shape3))],
  ])("may keep another key with %s", ([, schema]) => {
    expect({ a: 1, other: 2 }).toFitSchema(schema);
  });

  test("that is an intersection has the columns of both sides", () => {
    const both = z.intersection(z.object(shape), z.object({ b: z.number().optional() }));
    expect(faults({ old: 1 }, both)).toEqual([`a: ${UNSET}`, `b: ${UNSET}`, `old: ${LOST}`]);
  });

  test("may describe a cycle", () => {
    const node: z.ZodType = z.object({ self: z.lazy(() => node) });
    const row: Record<string, unknown> = { old: 1 };
    row["self"] = row;
    expect(faults(row, node)).toEqual([`old: ${LOST}`]);
  });

  test("that is strict names the key itself", () => {
    expect(faults({ old: 1 }, z.strictObject({}))).toEqual(['the row: Unrecognized key: "old"']);
  });
});

describe("any Standard Schema", () => {
  test("fails on a key that it drops, and not on one that is undefined or unset", () => {
    expect(faults({ name: "A", old: 1, older: undefined }, opaque(user))).toEqual([`old: ${LOST}`]);
  });

  test("may rename a key", () => {
    const input = z.object({ first_name: z.string(), last_name: z.string().optional() });
    const renaming = opaque(
      z.object({ of: z.array(input.transform((row) => ({ all: Object.values(row) }))) }),
    );
    const person = { first_name: "Ada", last_name: "Lovelace" };
    expect(faults({ of: [person, { ...person, old: 1 }] }, renaming)).toEqual([`of[1].old: ${LOST}`]);
  });

  test("is caught dropping a key though its output is never the same twice", () => {
    let id = 0;
    const schema = standard(({ name }) =>
      name ? { value: { id: id++, NAME: name } } : { issues: [{ message: "no" }] },
    );
    expect(faults({ name: "A", old: 1 }, schema)).toEqual([`old: ${LOST}`]);
  });

  test("is asked about one item of a list for all of them", () => {
    let asked = 0;
    const schema = standard((rows) => (asked++, { value: rows.map(() => ({})) }));
    expect(Array(20).fill({ old: 1 })).not.toFitSchema(schema);
    expect(asked).toBe(2);
  });

  test("may copy a cycle", () => {
    const row: Record<string, unknown> = {};
    row["self"] = row;
    expect(() =>
      toFitSchema(
        row,
        standard((value) => ({ value: structuredClone(value) })),
      ),
    ).toThrow("cannot see the columns");
  });

  test("may give a path as segments, or give none", () => {
    const issues = [{ message: "bad", path: [{ key: "a" }, { key: 0 }, Symbol("s")] }, { message: "worse" }];
    expect(
      faults(
        {},
        standard(() => ({ issues })),
      ),
    ).toEqual(['a[0]["Symbol(s)"]: bad', "the row: worse"]);
  });

  test("fails a row when it gives an empty list of issues", () => {
    expect({}).not.toFitSchema(standard(() => ({ issues: [] })));
  });

  test("does not get to print a secret", () => {
    const quoting = standard((row) => ({
      issues: Object.keys(row).map((key) => ({ path: [key], message: `was "${row[key]}"` })),
    }));
    const padding = Object.fromEntries(Array.from({ length: 8 }, (_, at) => [`k${at}`, at]));
    const lines = faults({ ...padding, pin: "123", token: "long secret", again: "long secret" }, quoting);
    expect(lines.slice(7)).toEqual(['k7: was "7"', "pin: was ***", "token: was ***", 'again: was "***"']);
  });

  test("may be async", async () => {
    const schema = z.object({ name: z.string().refine(async (name) => name === "Ada", "not Ada") });
    await expect({ name: "Ada" }).toFitSchema(schema);
    await expect({ name: "Bob" }).not.toFitSchema(schema);
    await expect(toFitSchema({ name: "Ada" }, schema)).resolves.toBe(undefined);
    await expect(toFitSchema({ name: "Bob" }, schema)).rejects.toThrow("name: not Ada");
    await expect(expect({ name: "Ada", old: 1 }).toFitSchema(opaque(schema))).rejects.toThrow(`old: ${LOST}`);
  });
});

test("what toFitSchema cannot judge is refused, under .not too", () => {
  expect([
    // @ts-expect-error not a schema
    failure(() => expect({}).not.toFitSchema({})),
    // @ts-expect-error not a schema
    failure(() => expect({}).not.toFitSchema(undefined))[0]!.includes("given undefined"),
    failure(() => expect(Promise.resolve({})).not.toFitSchema(user)),
    // @ts-expect-error not a list
    failure(() => expect({}).not.toFitSchema(user, { omit: "id" })),
    // @ts-expect-error no such option
    failure(() => expect({}).not.toFitSchema(user, { ommit: [] })),
  ]).toEqual([
    [
      "toFitSchema takes a Standard Schema, such as zod's, and was given {…}. For a Drizzle table, give createInsertSchema(table) from drizzle-zod.",
    ],
    true,
    ["toFitSchema checks a row, and was given a promise (is an `await` missing?)."],
    ['The options of toFitSchema: "omit" must be a list in which each item is a string.'],
    ['The options of toFitSchema cannot have "ommit". Use any of omit.'],
  ]);
});

test("a secret that a schema's message repeats is masked, however deep it lies", () => {
  const echo = z.string().refine(() => false, { error: ({ input }) => `"${input}" is too weak` });
  const schema = z.object({ user: z.object({ password: echo, name: echo }) });
  const lines = failure(() => toFitSchema({ user: { password: "abc", name: "Ada" } }, schema));
  expect(lines.slice(1, 3)).toEqual(["  user.password: *** is too weak", '  user.name: "Ada" is too weak']);
});
