import type { StandardSchemaV1 } from "@standard-schema/spec";
import { scope, type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { describe, expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";
import { createBuilder, toFitSchema } from "./index.js";

const LOST = "the schema has no such key, so its value would be lost";
const UNSET = "not set. Set it, or list it in `omit`";

const faults = (...args: Parameters<typeof toFitSchema>) =>
  failure(() => toFitSchema(...args))
    .slice(1)
    .map((line) => line.trim());

const zod = z.object({ a: z.number().optional() });
const zod3 = z3.object({ a: z3.number().optional() });
const valibot = v.object({ a: v.optional(v.number()) });
const ark = type({ "a?": "number" });

describe("a stale key and an unset column are seen", () => {
  test.for<[string, StandardSchemaV1]>([
    ["Valibot", valibot],
    ["Valibot's optional", v.optional(valibot)],
    ["Valibot's lazy", v.lazy(() => valibot)],
    ["Valibot's union", v.union([v.object({ b: v.number() }), valibot])],
    [
      "Valibot's transform",
      v.pipe(
        valibot,
        v.transform(() => "text"),
      ),
    ],
    [
      "a later schema in Valibot's pipe",
      v.pipe(
        v.any(),
        v.check(() => true),
        valibot,
      ),
    ],
    ["ArkType", ark],
    ["ArkType that deletes keys", ark.onUndeclaredKey("delete")],
    ["ArkType's union", type("string").or(ark)],
    ["ArkType's morph", ark.pipe(() => "text")],
    ["ArkType's narrow", ark.narrow(() => true)],
  ])("through %s", ([, schema]) => {
    expect(faults({ old: 1 }, schema)).toEqual([`old: ${LOST}`, `a: ${UNSET}`]);
    expect(faults({ a: 1 }, schema, { omit: ["nope"] })).toEqual([
      "nope: listed in `omit`, but the schema has no such key",
    ]);
    expect({ a: 1 }).toFitSchema(schema);
  });

  test.for<[string, StandardSchemaV1]>([
    ["Valibot's array", v.array(valibot)],
    ["Valibot's tuple", v.tuple([valibot])],
    ["the rest of Valibot's tuple", v.tupleWithRest([], valibot)],
    ["ArkType's array", ark.array()],
    ["ArkType's tuple", type([ark])],
    ["zod's tuple", z.tuple([zod])],
    ["the rest of zod 3's tuple", z3.tuple([]).rest(zod3)],
  ])("through %s", ([, schema]) => {
    expect(faults([{ old: 1 }], schema)).toEqual([`[0].old: ${LOST}`, `[0].a: ${UNSET}`]);
  });

  test("in the option of a variant that the row takes", () => {
    const one = v.object({ kind: v.literal(1), b: v.optional(v.number()) });
    const two = v.object({ kind: v.literal(2), ...valibot.entries });
    expect(faults({ kind: 2 }, v.variant("kind", [one, two]))).toEqual([`a: ${UNSET}`]);
    const either = type({ kind: "1", "b?": "number" }).or({ kind: "2", "a?": "number" });
    expect(faults({ kind: 2 }, either)).toEqual([`a: ${UNSET}`]);
    expect(faults({ kind: 1 }, either)).toEqual([`b: ${UNSET}`]);
  });

  test("on both sides of an intersection", () => {
    const both = v.intersect([valibot, v.object({ b: v.optional(v.number()) })]);
    expect(faults({ old: 1 }, both)).toEqual([`a: ${UNSET}`, `b: ${UNSET}`, `old: ${LOST}`]);
    expect({ a: 1, b: 2 }).toFitSchema(both);
  });
});

// Its value is undefined, so nothing but the schema's shape can tell.
test.for<[string, StandardSchemaV1]>([
  ["Valibot's object", v.object({ inner: valibot })],
  ["Valibot's record", v.record(v.string(), valibot)],
  ["Valibot's rest", v.objectWithRest({}, valibot)],
  ["zod's record", z.record(z.string(), zod)],
  ["zod's catchall", z.object({}).catchall(zod)],
  ["zod 3's object", z3.object({ inner: zod3 })],
  ["ArkType's object", type({ inner: ark })],
  ["ArkType's record", type({ "[string]": ark })],
  ["ArkType's cycle", scope({ node: { "inner?": "node" } }).export().node],
])("a stale key is seen inside %s", ([, schema]) => {
  expect(faults({ inner: { old: undefined } }, schema)).toEqual([`inner.old: ${LOST}`]);
});

test.for<[string, StandardSchemaV1]>([
  ["Valibot's looseObject", v.looseObject(valibot.entries)],
  [
    "Valibot's transform",
    v.pipe(
      v.any(),
      v.transform((row) => ({ a: row.a + row.other })),
      valibot,
    ),
  ],
  ["ArkType's index signature", type({ "a?": "number", "[string]": "unknown" })],
])("another key may be used by %s", ([, schema]) => {
  expect({ a: 1, other: 2 }).toFitSchema(schema);
});

test("each library's own objections are named by their path", () => {
  expect(faults([{ a: "x" }], v.array(valibot))).toEqual([
    '[0].a: Invalid type: Expected number but received "x"',
  ]);
  expect(faults([{ a: "x" }], ark.array())).toEqual([expect.stringMatching(/^\[0\]\.a: .*must be a number/)]);
});

describe("a schema whose columns are hidden", () => {
  const unknown: StandardSchemaV1 = {
    "~standard": { version: 1, vendor: "other", validate: (value) => ({ value }) },
  };

  test.for<[string, StandardSchemaV1]>([
    ["other", unknown],
    ["zod", z.any()],
    ["valibot", v.custom(() => true)],
    ["arktype", type("object")],
  ])("is refused, if it is of %s", ([vendor, schema]) => {
    expect(failure(() => expect({ a: 1 }).toFitSchema(schema))).toEqual([
      `toFitSchema cannot see the columns of this ${vendor} schema, so it cannot tell that the row sets them all. ` +
        "Give an object schema of zod, Valibot or ArkType. If the row need only be valid, validate it.",
    ]);
    expect(() => expect([1, { a: 1 }]).not.toFitSchema(schema)).toThrow("cannot see");
  });

  test("is refused if it is async, or if `omit` speaks of them", async () => {
    await expect(
      toFitSchema(
        {},
        z.any().refine(async () => true),
      ),
    ).rejects.toThrow("cannot see");
    expect(() => toFitSchema({ a: zod.parse({}) }, z.record(z.string(), zod), { omit: ["id"] })).toThrow(
      "cannot see",
    );
  });

  test("still judges what is no row, and still builds fixtures", () => {
    expect([1]).toFitSchema(unknown);
    expect(createBuilder(unknown as StandardSchemaV1<{ a: number }>, { a: 1 })({ a: 2 })).toEqual({ a: 2 });
  });
});
