import type { StandardSchemaV1 } from "@standard-schema/spec";
import { expect, expectTypeOf, test } from "vitest";
import { z } from "zod";
import { parseVariables } from "./env.js";

const standard = (validate: () => StandardSchemaV1.Result<never>): StandardSchemaV1 => ({
  "~standard": { version: 1, vendor: "test", validate },
});
const complaining = (...issues: StandardSchemaV1.Issue[]) => standard(() => ({ issues }));
const envError = (...lines: string[]) =>
  expect.objectContaining({ message: ["The environment does not fit its schema:", ...lines].join("\n- ") });

test("gives the schema's output, with its type", () => {
  const config = parseVariables({ PORT: "80" }, z.object({ PORT: z.coerce.number() }));
  expectTypeOf(config).toEqualTypeOf<{ PORT: number }>();
  expect(config).toEqual({ PORT: 80 });
});

test("tells a missing variable from an empty one and a bad one", () => {
  const schema = z.object({ A: z.string(), B: z.string().min(1), C: z.url(), D: z.string("ask the owner") });
  expect(() => parseVariables({ B: "", C: "nope" }, schema)).toThrow(
    envError(
      "A is not set",
      "B is empty: Too small: expected string to have >=1 characters",
      "C is not valid: Invalid URL",
      "D is not set: ask the owner",
    ),
  );
});

test("still says what is wanted when a value happens to be in zod's own words", () => {
  const schema = z.object({ MODE: z.enum(["production", "test"]), PORT: z.coerce.number(), SITE: z.url() });
  expect(() => parseVariables({ MODE: "prod", PORT: "not-a-number", SITE: "invalid" }, schema)).toThrow(
    envError(
      "MODE is not valid: expected production or test",
      "PORT is not valid: expected number",
      "SITE is not valid: expected url",
    ),
  );
});

test.for([
  { value: "swordfish", message: 'got "swordfish", sorry', shown: "got *** sorry" },
  { value: " Swordfish\n", message: "got SWORDFISH", shown: "got ***" },
  { value: "swordfish", message: "starts with swor…", shown: "starts with ***" },
  { value: "an old is it", message: "got an old is it here", shown: "got *** *** *** *** here" },
  { value: 'line"one\nline2', message: String.raw`got line\"one\nline2`, shown: "got ***" },
  { value: "İİİİİ-swordfish", message: "İİİİİ a b swordfish", shown: "*** a b ***" },
  { value: "p@s/", message: "got p%40s%2F, cEBzLw== or 7040732F", shown: "got *** *** or ***" },
  { value: "42", message: "42ms is under 420", shown: "*** is under 420" },
  { value: "on", message: "only one option: 'on'", shown: "only one option: ***" },
  { value: "mysql://db", message: "must be a postgres URL", shown: "must be a postgres URL" },
])("shows $message as $shown", ({ value, message, shown }) => {
  expect(() => parseVariables({ A: value }, complaining({ message, path: ["A"] }))).toThrow(
    envError(`A is not valid: ${shown}`),
  );
});

test("masks another variable's value, and values in an issue with no path", () => {
  const schema = complaining(
    { message: "differs from swordfish", path: [{ key: "A" }] },
    { message: "7 > swordf" },
  );
  expect(() => parseVariables({ A: "7", B: "pg://u:swordfish@db" }, schema)).toThrow(
    envError("A is not valid: differs from ***", "*** > ***"),
  );
});

test("names a variable once, and no key from inside its value", () => {
  const schema = complaining(
    { message: "bad", path: ["A", "inner"] },
    { message: "bad", path: ["A", "other"] },
  );
  const parse = () => parseVariables({ A: '{"inner":1,"other":2}' }, schema);
  expect(parse).toThrow(envError("A is not valid: bad"));
  expect(parse).toThrow(expect.objectContaining({ name: "EnvError", variables: ["A"] }));
});

test("drops what a schema throws", () => {
  const schema = standard(() => JSON.parse("swordfish"));
  expect(() => parseVariables({}, schema)).toThrow(
    new TypeError(
      "env.parse got no result from the schema: it is async, or one of its checks threw. " +
        "Make each check synchronous, and have it report an issue. What was thrown is not shown, as it may hold a value.",
    ),
  );
});
