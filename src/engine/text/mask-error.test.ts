import { expect, test } from "vitest";
import { maskError } from "./mask-error.js";
import { Redactor } from "./redactor.js";

const failing = (cause?: unknown) => new Error("token=abc", { cause });

test("an error's message, stack and text fields are masked, and its other fields are kept", () => {
  const error = Object.assign(failing(), { url: "/?token=abc", code: 7, details: { token: "abc" } });
  error.stack = "at token=abc";
  maskError(error, new Redactor());
  expect([error.message, error.stack, { ...error }]).toEqual([
    "token=***",
    "at token=***",
    { url: "/?token=***", code: 7, details: { token: "abc" } },
  ]);
});

test("so are its causes and the errors that it gathers, even in a cycle", () => {
  const [root, gathered] = [failing(), failing(null)];
  root.cause = new AggregateError([gathered, root]);
  maskError(new Error("outer", { cause: root }), new Redactor());
  expect([root.message, gathered.message]).toEqual(["token=***", "token=***"]);
});

test("a side of a comparison becomes masked text only if it holds a secret", () => {
  const [plain, secret] = [{ user: "ada" }, { a: { b: { c: { d: { e: { token: "abc" } } } } } }];
  const errors = [
    { actual: secret, expected: plain },
    { actual: plain, expected: secret },
  ];
  maskError({ errors }, new Redactor());
  const masked = "{ a: { b: { c: { d: { e: { token: *** } } } } } }";
  expect(errors).toEqual([
    { actual: masked, expected: plain },
    { actual: plain, expected: masked },
  ]);
});

test("a text loses its colours only if it holds a secret", () => {
  const error = { message: "token<red>=abc", diff: "<red>ada", stack: "***<red>" };
  maskError(error, new Redactor(), (text) => text.replace("<red>", ""));
  expect(error).toEqual({ message: "token=***", diff: "<red>ada", stack: "***<red>" });
});
