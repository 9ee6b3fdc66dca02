import { P } from "ts-pattern";
import { LazyList, Redactor } from "../engine/index.js";
import { describe, expect, test } from "../vitest/index.js";
import { Diff } from "./diff.js";

const diff = (expected: unknown, actual: unknown, redactor = new Redactor()) =>
  new Diff(expected, actual, redactor);
const text = (expected: unknown, actual: unknown) => `\n${diff(expected, actual).lines.join("\n")}\n`;
const notes = (expected: unknown, actual: unknown) => diff(expected, actual).notes;
const range = (length: number) => Array.from({ length }, (_, at) => at);
const fields = (length: number, value: number) =>
  Object.fromEntries(range(length).map((at) => [`k${at}`, value]));

describe("objects", () => {
  const expected = { same: 1, open: P.string, any: expect.any(Number), changed: { "x-y": 1 }, missing: 1 };
  const actual = { same: 1, open: "a", any: 2, changed: { "x-y": 2 }, extra: [1], absent: undefined };

  test("a satisfied pattern is shown as what was received", () => {
    expect(text(expected, actual)).toMatchInlineSnapshot(`
      "
        {
          same: 1
          open: "a"
          any: 2
          changed: {
      -     "x-y": 1
      +     "x-y": 2
          }
      -   missing: 1
      +   extra: [1]
        }
      "
    `);
  });

  test("each difference has a note with its path", () => {
    expect(notes(expected, actual)).toMatchInlineSnapshot(`
      [
        "changed["x-y"]: expected 1, received 2",
        "missing: expected 1, received nothing",
        "extra: not expected, received [1]",
      ]
    `);
  });

  test("five equal fields are shown, and six are counted", () => {
    expect(text(fields(5, 1), { ...fields(5, 1), z: 1 })).toMatchInlineSnapshot(`
      "
        {
          k0: 1
          k1: 1
          k2: 1
          k3: 1
          k4: 1
      +   z: 1
        }
      "
    `);
    expect(text(fields(6, 1), { ...fields(6, 1), z: 1 })).toMatchInlineSnapshot(`
      "
        {
      +   z: 1
          … 6 others as expected
        }
      "
    `);
  });

  test("a long diff counts the differences that it leaves out", () => {
    const { lines } = diff(fields(1000, 1), fields(1000, 2));
    expect(lines.slice(59)).toMatchInlineSnapshot(`
      [
        "-   k29: 1",
        "+   k29: 2",
        "    … 970 more differences",
        "  }",
      ]
    `);
  });

  test("objectContaining shows which of its fields is wrong", () => {
    expect(text(expect.objectContaining({ a: 1, b: 2 }), { a: 1, b: 3, c: 4 })).toMatchInlineSnapshot(`
      "
        {
          a: 1
      -   b: 2
      +   b: 3
        }
      "
    `);
  });

  test("other patterns are named", () => {
    const patterns = [
      P.string,
      expect.any(String),
      expect.stringMatching(/a/),
      expect.objectContaining({ a: 1 }),
      { asymmetricMatch: () => false },
    ];
    expect(notes(patterns, [1, 1, 1, 1, 1])).toMatchInlineSnapshot(`
      [
        "[0]: expected <P pattern>, received 1",
        "[1]: expected <Any String>, received 1",
        "[2]: expected <StringMatching /a/>, received 1",
        "[3]: expected <ObjectContaining { a: 1 }>, received 1",
        "[4]: expected <Matcher>, received 1",
      ]
    `);
    // oxlint-disable-next-line stillport/no-weak-matchers -- the matcher is what is being printed
    expect(notes({ a: expect.anything() }, {})).toEqual(["a: expected <Anything>, received nothing"]);
    expect(notes(expect.not.objectContaining({ a: 1 }), { a: 1 })).toMatchInlineSnapshot(`
      [
        "expected <ObjectNotContaining { a: 1 }>, received { a: 1 }",
      ]
    `);
  });

  test("values of two kinds are shown whole", () => {
    expect(notes([{}, [], { a: 1 }, "1", 1, Buffer.of(1)], [[], {}, new Error("a"), 1, "1", []]))
      .toMatchInlineSnapshot(`
      [
        "[0]: expected {}, received []",
        "[1]: expected [], received {}",
        "[2]: expected { a: 1 }, received Error: a",
        "[3]: expected "1", received 1",
        "[4]: expected 1, received "1"",
        "[5]: expected <1 byte>, received []",
      ]
    `);
  });

  test("errors differ by their fields", () => {
    expect(notes(new Error("a"), new Error("b"))).toEqual(['message: expected "a", received "b"']);
  });

  test("cycles end", () => {
    const [a, b]: Record<string, unknown>[] = [{}, {}];
    Object.assign(a!, { self: a, name: "a" });
    Object.assign(b!, { self: b, name: "b" });
    expect(diff(a, b).lines.length).toBe(182);
  });
});

describe("lists", () => {
  test("an extra item does not make the rest look wrong", () => {
    expect(text([1, 2, 3], [1, 9, 2, 3])).toMatchInlineSnapshot(`
      "
        [
          1
      +   9
          2
          3
        ]
      "
    `);
  });

  test("nor does a missing one", () => {
    expect(text([1, 8, 9, 2, 3], [1, 2, 3])).toMatchInlineSnapshot(`
      "
        [
          1
      -   8
      -   9
          2
          3
        ]
      "
    `);
  });

  test("items of lists of one length are compared in place", () => {
    expect(notes([1, 2], [2, 1])).toEqual(["[0]: expected 1, received 2", "[1]: expected 2, received 1"]);
  });

  test("a changed item is told from those that are left over", () => {
    expect(notes([1, 2], [5])).toEqual(["[0]: expected 1, received 5", "[1]: expected 2, received nothing"]);
  });

  test("a run of five is shown, and a longer one loses its middle", () => {
    expect(diff([], range(5)).lines.length).toBe(7);
    expect(text(range(6), range(1006))).toMatchInlineSnapshot(`
      "
        [
          0
          1
          … 2 more items
          4
          5
      +   6
      +   7
      +   … 996 more items
      +   1004
      +   1005
        ]
      "
    `);
  });

  test("a spread pattern covers the items that fit it", () => {
    expect(notes([1, ...P.array(P.number), "z"], [1, 2, "x", 4, "z"])).toEqual([
      '[2]: expected <P pattern>, received "x"',
    ]);
  });

  test("P.array shows which item is wrong, and is left as it was", () => {
    const numbers = P.array(P.number);
    expect(notes(numbers, [1, "x"])).toEqual(['[1]: expected <P pattern>, received "x"']);
    expect(notes([numbers], [1])).toEqual(["[0]: expected <P pattern>, received 1"]);
    expect(notes(P.string, [1])).toEqual(["expected <P pattern>, received [1]"]);
    expect(notes(new Set([1]), [1])).toEqual(["expected Set { 1 }, received [1]"]);
  });

  test("a long diff says that it was cut", () => {
    expect(diff(range(100), range(100).fill(-1)).lines.slice(59)).toMatchInlineSnapshot(`
      [
        "-   29",
        "+   -1",
        "    … the rest is left out",
        "  ]",
      ]
    `);
  });

  test("a million items are not all read", () => {
    let reads = 0;
    const list = new LazyList(1_000_000, () => (reads++, 7));
    expect(diff([1], list).lines.length).toBe(9);
    expect(reads).toBeLessThan(2100);
  });
});

describe("text and bytes", () => {
  test("a text is compared by line, with its line breaks", () => {
    expect(text({ a: "one\ntwo\nthree\n" }, { a: "one\r\ntwo\nthree" })).toMatchInlineSnapshot(`
      "
        {
          a: [
      -     "one\\n"
      +     "one\\r\\n"
            "two\\n"
      -     "three\\n"
      +     "three"
          ]
        }
      "
    `);
  });

  test("a note gives the line", () => {
    expect(notes("a\nb", "a\nc")).toEqual(['line 2: expected "b", received "c"']);
    expect(notes({ x: "a" }, { x: "a\n" })).toEqual(['x: expected "a", received "a\\n"']);
  });

  test("a long line is shown around its first difference", () => {
    const [head, tail] = ["a".repeat(5000), "z".repeat(5000)];
    expect(notes(`${head}1${tail}`, `${head}2`)).toEqual([
      `at offset 5000: expected "…${"a".repeat(30)}1${"z".repeat(69)}…", received "…${"a".repeat(30)}2"`,
    ]);
  });

  test("a text of 100 characters is shown whole", () => {
    const tail = "z".repeat(99);
    expect(notes(`1${tail}`, `2${tail}`)).toEqual([`expected "1${tail}", received "2${tail}"`]);
  });

  test("more is shown of a text that fails a pattern", () => {
    expect(notes(P.number, "a".repeat(501))).toEqual([
      `expected <P pattern>, received "${"a".repeat(499)}…"`,
    ]);
  });

  test("a huge text is not split into lines", () => {
    const head = "a\n".repeat(100_000);
    const shown = "a\\n".repeat(15);
    expect(notes({ x: head }, { x: `${head}b` })).toEqual([
      `x at offset 200000: expected "…${shown}", received "…${shown}b"`,
    ]);
  });

  test("bytes are shown by size and first difference", () => {
    expect(notes([Buffer.of(1, 2, 3), Buffer.of(1)], [Buffer.of(1, 9, 3), Buffer.of(1, 2)]))
      .toMatchInlineSnapshot(`
      [
        "[0]: expected <3 bytes, with 2 at offset 1>, received <3 bytes, with 9 at offset 1>",
        "[1]: expected <1 byte, ending at offset 1>, received <2 bytes, with 2 at offset 1>",
      ]
    `);
  });
});

describe("secrets", () => {
  test("a field with a secret's name is masked on both sides, and said to differ", () => {
    const expected = { password: "one", credentials: { id: "a" }, token: expect.stringContaining("tok") };
    const actual = { password: "two", credentials: { id: "b" }, token: "x", apiKey: "k", maxTokens: 5 };
    expect(text(expected, actual)).toMatchInlineSnapshot(`
      "
        {
      -   password: ***
      +   password: *** (another value)
      -   credentials: ***
      +   credentials: *** (another value)
      -   token: <StringContaining ***>
      +   token: ***
      +   apiKey: ***
      +   maxTokens: 5
        }
      "
    `);
  });

  test("a secret that is found late is masked in earlier lines", () => {
    expect(notes({}, { note: "it is hunter22", password: "hunter22" })).toEqual([
      'note: not expected, received "it is ***"',
      "password: not expected, received ***",
    ]);
  });

  test("a secret in a field that is not shown is masked where it is", () => {
    const same = { ...fields(6, 1), password: "hunter22" };
    expect(notes(same, { ...same, note: "hunter22" })).toEqual(['note: not expected, received "***"']);
  });

  test("a known secret is masked in keys, and where it spans lines", () => {
    const redactor = new Redactor();
    redactor.add("first\nsecond");
    expect(diff({ a: "x\ny" }, { a: "x\nfirst\nsecond", "first\nsecond": 1 }, redactor).notes)
      .toMatchInlineSnapshot(`
      [
        "a line 2: expected "y", received "***"",
        "["***"]: not expected, received 1",
      ]
    `);
  });

  test("texts that differ only in a secret are said to differ", () => {
    expect(notes("a\nTOKEN=one\n", "a\nTOKEN=two\n")).toMatchInlineSnapshot(`
      [
        "expected "a\\nTOKEN=***\\n", received "a\\nTOKEN=***\\n" (another value)",
      ]
    `);
  });

  test("a secret is masked where an excerpt would cut it", () => {
    const head = `${"a ".repeat(200)}token=${"s".repeat(200)}`;
    expect(notes(`${head} 1`, `${head} 2`)).toMatchInlineSnapshot(`
      [
        "at offset 607: expected "…a a a a a a a a a a token=*** 1", received "…a a a a a a a a a a token=*** 2"",
      ]
    `);
  });

  test("an item is named by the flag or label before it", () => {
    const lists = [
      ["login", "--password", "a", "b"],
      ["token", "a"],
      ["the token: ", "a", "b"],
      ["token", "a", "b"],
      ["token refreshed", "a"],
    ];
    expect(notes([], lists)).toMatchInlineSnapshot(`
      [
        "[0]: not expected, received ["login", "--password", ***, "b"]",
        "[1]: not expected, received ["token", ***]",
        "[2]: not expected, received ["the token: ", ***, "b"]",
        "[3]: not expected, received ["token", "a", "b"]",
        "[4]: not expected, received ["token refreshed", "a"]",
      ]
    `);
    expect(notes(["-token", "a", 1], ["-token", "b", 1])).toEqual([
      "[1]: expected ***, received *** (another value)",
    ]);
  });

  test("a file is masked by its path, unless it is source code", () => {
    const files = { "/run/secrets/db": "a", "/tls.pem": "b", "/.ssh/id_rsa": "c", "/src/token.ts": "d" };
    expect(notes({}, files)).toMatchInlineSnapshot(`
      [
        "["/run/secrets/db"]: not expected, received ***",
        "["/tls.pem"]: not expected, received ***",
        "["/.ssh/id_rsa"]: not expected, received ***",
        "["/src/token.ts"]: not expected, received "d"",
      ]
    `);
  });
});

test("a value is shown on one line, cut in width and depth", ({ clock }) => {
  const values = [
    range(9),
    { a: { b: { c: { d: { e: 1 }, f: {}, g: [] } } } },
    "a".repeat(101),
    { clock, at: new Date(0), no: undefined },
  ];
  expect(notes([], values)).toMatchInlineSnapshot(`
    [
      "[0]: not expected, received [0, 1, 2, 3, 4, 5, 6, 7, … 1 more]",
      "[1]: not expected, received { a: { b: { c: { d: {…}, f: {…}, g: [] } } } }",
      "[2]: not expected, received "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa…"",
      "[3]: not expected, received { clock: [clock], at: 1970-01-01T00:00:00.000Z }",
    ]
  `);
  expect(
    notes(
      1,
      range(8).map(() => "a".repeat(90)),
    )[0],
  ).toMatch(/^expected 1, received .{299}…$/);
});
