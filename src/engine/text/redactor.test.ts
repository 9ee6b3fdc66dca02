import { expect, test } from "../../vitest/index.js";
import { clip, learnSecrets, show } from "./print.js";
import { Redactor } from "./redactor.js";

const mask = (text: string) => new Redactor().mask(text);

test.for([
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic ***"],
  ["Basic YWRhOmxvdmU=", "Basic ***"],
  ["Basic abcdefg1", "Basic ***"],
  ["?pwd=abc&secret_value=abc&page=1", "?pwd=***&secret_value=***&page=1"],
  ["PASSWORD=abc other", "PASSWORD=*** other"],
  ['{"Token":"abc"}', '{"Token":"***"}'],
  [String.raw`{\"token_id\":\"abc\"}`, String.raw`{\"token_id\":\"***\"}`],
  ["sk_live_abcdefgh rk_test_abcdefgh", "*** ***"],
  ["sk-proj-abcdefgh1", "***"],
  ["apikey: abcdef1", "apikey: ***"],
  ["eyJhbGciOiJI.eyJzdWIiOiIx.c2ln", "***"],
  ["redis://:hunter2@cache.test", "redis://:***@cache.test"],
])("masks %s", ([text, masked]) => {
  expect(mask(text!)).toBe(masked);
});

test("leaves nothing of a secret that begins with another, or overlaps it", () => {
  const redactor = new Redactor();
  for (const secret of ["hunter2", "hunter2-and-more", "more-still"]) redactor.add(secret);
  expect(redactor.mask("a hunter2-and-more-still b hunter2")).toBe("a *** b ***");
});

test.for(["Basic training", "Bearer of news", "sk-learning-rate", "?monkey=1", "https://ada@a.test/"])(
  "leaves %s",
  (text) => {
    expect(mask(text)).toBe(text);
  },
);

test("a known secret is masked everywhere, unless it is so short that it would mask ordinary words", () => {
  const redactor = new Redactor();
  redactor.add("admin");
  redactor.add("s3cret");
  expect(redactor.mask("admin s3cret s3cret")).toBe("admin *** ***");
});

test("a long text is marked as cut even when masking makes it short", () => {
  const redactor = new Redactor();
  expect(clip(`token=${"a".repeat(5000)} and more`, 20, redactor)).toBe("token=***…");
  expect(clip(`token=${"a".repeat(2014)}`, 20, redactor)).toBe("token=***");
});

test("only a string names a secret, and only in a pair", () => {
  expect(
    show(
      [
        [/token/, "a"],
        ["token", "a", "b"],
      ],
      new Redactor(),
    ),
  ).toBe('[[/token/, "a"], ["token", "a", "b"]]');
});

test("a call shows ten arguments at most", ({ journal }) => {
  journal.record("sum", (..._numbers: number[]) => {})(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
  expect(journal.timeline()).toBe("+0ms  sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10)");
});

test("a number is masked only under the name of a code or a card", () => {
  const fields = { cardNumber: 1, card_number: 2, user_pin: 3, spin: 4, pinned: 5 };
  expect(show(fields, new Redactor())).toBe(
    "{ cardNumber: ***, card_number: ***, user_pin: ***, spin: 4, pinned: 5 }",
  );
  expect(show({ pin: true }, new Redactor())).toBe("{ pin: true }");
});

test("a method that only mentions a secret shows its argument", ({ journal }) => {
  journal.record("auth", { findTokenOffset: (_user: string) => {} }).findTokenOffset("ada");
  journal.record("auth", { unsetToken: (_user: string) => {} }).unsetToken("ada");
  expect(journal.timeline()).toBe('+0ms  auth.findTokenOffset("ada")\n+0ms  auth.unsetToken("ada")');
});

test.for([
  ["RSA PRIVATE KEY", "\n"],
  ["PGP PRIVATE KEY BLOCK", "\r\n"],
  ["PRIVATE KEY", String.raw`\n`],
])("masks all between the lines that frame a %s", ([kind, end]) => {
  const pem = (body: string) => `-----BEGIN ${kind}-----${end}${body}${end}-----END ${kind}-----`;
  expect(mask(pem(`abc${end}def`))).toBe(pem("***"));
});

test("a known secret is masked in each of its forms, and a text that only begins like it is not", () => {
  const redactor = new Redactor();
  redactor.add('ab "cd" ef');
  const forms = ['ab "cd" ef', String.raw`ab \"cd\" ef`, "ab+%22cd%22+ef", "ab%20%22cd%22%20ef"];
  expect([...forms, 'ab "cd" eg'].map(redactor.mask)).toEqual([...Array(4).fill("***"), 'ab "cd" eg']);
});

test("a secret that is learnt from its name, however deep, is masked from then on", () => {
  const redactor = new Redactor();
  learnSecrets({ a: { b: { c: { d: { password: "Vn4wQ7pX" } } } } }, redactor);
  expect(redactor.mask("got Vn4wQ7pX")).toBe("got ***");
});

test("printing stops after 5,000 values, however wide its style", () => {
  const style = { depth: 1, members: 6000, text: 1 };
  expect(show(Array(5001).fill(0), new Redactor(), { style })).toBe(`[${"0, ".repeat(4999)}…, …]`);
});

test("a key that is an object is printed no deeper than a value", () => {
  expect(show(new Map([[{ a: 1 }, { b: 2 }]]), new Redactor(), { depth: 1 })).toBe("Map { {…}: {…} }");
});

test.for([
  "sk_live_abcdefgh",
  "rk-test-abcdefgh",
  "sk-abcdefgh1",
  `ghp_${"a".repeat(16)}`,
  "xoxb-1234-abcd",
  `AKIA${"A1".repeat(8)}`,
  "eyJabcdefgh.abcd.efgh",
])("masks the whole of %s, by its look", (key) => {
  expect(mask(`got ${key} today`)).toBe("got *** today");
});

test("a password in SQL is masked to its closing quote", () => {
  expect(mask("create user a identified by 'two words';")).toBe("create user a identified by '***';");
});

test("a short secret inside a longer one leaves nothing of that", () => {
  const redactor = new Redactor();
  for (const secret of ["abcdefghij", "bcdefg"]) redactor.add(secret);
  expect(redactor.mask("<abcdefghij>")).toBe("<***>");
});
