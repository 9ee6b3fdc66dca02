import { describe, expect, test } from "../../vitest/index.js";
import { show } from "../text/print.js";
import { count, duration } from "../text/words.js";
import { Redactor } from "../text/redactor.js";

class Point {
  x = 1;
  get y() {
    throw new Error("read");
  }
}

test("shows each call at its virtual time, with how it ended", async ({ journal, clock }) => {
  const repo = journal.record("repo", {
    find: async (id: number, _extra?: string) => ({ id }),
    drop: async () => {},
  });
  journal.on(repo.find).delays(1500);
  journal.on(repo.drop).rejects(new TypeError("locked\nsecond line"));
  await clock.run(async () => {
    await repo.find(7, undefined);
    clock.set(clock.now() - 5);
    await clock.sleep(90_000_000);
    clock.clearTimeout(clock.setTimeout(() => {}, 5));
    await repo.drop().catch(() => {});
    void clock.sleep(1);
  });
  expect(journal.timeline()).toMatchInlineSnapshot(`
    "+0ms         repo.find(7) → { id: 7 } (took 1.5s)
    +1.5s        clock.sleep(90000000)
    +1d 1h 1.5s  clock.setTimeout(5)
    +1d 1h 1.5s  clock.clearTimeout()
    +1d 1h 1.5s  repo.drop() ✗ TypeError: locked
    +1d 1h 1.5s  clock.sleep(1) … pending"
  `);
});

test("says when there were no calls", ({ journal }) => {
  expect(journal.timeline()).toBe("(no calls)");
});

test("loses its middle when it is long", ({ journal }) => {
  const note = journal.record("note", (_n: number) => {});
  for (let n = 0; n < 2000; n++) note(n);
  expect(journal.timeline({ limit: 4 })).toBe(
    "+0ms  note(0)\n… 1,996 more calls\n+0ms  note(1997)\n+0ms  note(1998)\n+0ms  note(1999)",
  );
  expect(journal.timeline().split("\n")).toHaveLength(101);
});

test.for<[unknown, string]>([
  ["a\nb", String.raw`"a\nb"`],
  ["x".repeat(60), `"${"x".repeat(60)}"`],
  ["x".repeat(61), `"${"x".repeat(59)}…"`],
  [[1n, null, undefined, Symbol("s"), () => {}], "[1n, null, undefined, Symbol(s), [function]]"],
  [[1, 2, 3, 4, 5, 6, 7], "[1, 2, 3, 4, 5, … 2 more]"],
  [{ a: { b: { c: { d: 1 }, e: [1], f: [] } }, gone: undefined }, "{ a: { b: { c: {…}, e: […], f: [] } } }"],
  [[0, [0, [0, [1]]]], "[0, [0, [0, […]]]]"],
  [[[[[1]]]], "[[[[…]]]]"],
  [Object.create(Object.create(null)), "{}"],
  [[new Date(0), new Date(Number.NaN)], "[1970-01-01T00:00:00.000Z, Invalid Date]"],
  [[new URL("https://a.test/b"), new URLSearchParams("a=1"), /x/g], "[https://a.test/b, a=1, /x/g]"],
  [[Buffer.alloc(2000), new ArrayBuffer(1)], "[<2,000 bytes>, <1 byte>]"],
  [new Map([[{}, new Set([1])]]), "Map { {}: Set { 1 } }"],
  [new Headers({ accept: "*/*" }), 'Headers { accept: "*/*" }'],
  [[new Point(), new AbortController().signal, Object.create(null)], "[Point { x: 1 }, AbortSignal, {}]"],
])("shows a value in few words: %#", ([value, words]) => {
  expect(show(value, new Redactor())).toBe(words);
});

test("says durations and counts as people do", () => {
  expect([0.25, 999, 1000, 60_000, 3_661_500, Infinity].map(duration)).toEqual([
    "0.25ms",
    "999ms",
    "1s",
    "1m",
    "1h 1m 1.5s",
    "for ever",
  ]);
  expect([count(1, "reply"), count(0, "reply"), count(1_234_567, "delay")]).toEqual([
    "1 reply",
    "0 replies",
    "1,234,567 delays",
  ]);
});

describe("secrets", () => {
  test.for<[unknown, string]>([
    [
      { password: "x", apiKey: "x", STRIPE_KEY: "x", auth: { user: "x" }, db_pwd: "x" },
      "{ password: ***, apiKey: ***, STRIPE_KEY: ***, auth: ***, db_pwd: *** }",
    ],
    [
      { inputTokens: 5, author: "Ada", key: "k", passed: "yes", token: null },
      '{ inputTokens: 5, author: "Ada", key: "k", passed: "yes", token: null }',
    ],
    [new Headers({ authorization: "x", cookie: "x" }), "Headers { authorization: ***, cookie: *** }"],
    [[["x-api-key", "x"]], '[["x-api-key", ***]]'],
    ["postgres://app:p@ss@db.test/app", '"postgres://app:***@db.test/app"'],
    ["https://0123456789abcdef01234@host.test/", '"https://***@host.test/"'],
    [
      "https://a.test:8080/?access_token=abc&key=def&page=2",
      '"https://a.test:8080/?access_token=***&key=***&page=2"',
    ],
    ["Bearer abcdefgh, and Basic plan", '"Bearer ***, and Basic plan"'],
    ['{"client_secret": "abc","a":"b"}', JSON.stringify('{"client_secret": "***","a":"b"}')],
    ["use sk-abc123def456 in task-runner-2024", '"use *** in task-runner-2024"'],
    [
      `ghp_${"a".repeat(20)} AKIA${"A".repeat(16)} xoxb-12345678 eyJhbGciOiJI.eyJzdWIi.c2ln`,
      '"*** *** *** ***"',
    ],
    [`${"x".repeat(40)} https://u:${"p".repeat(90)}@a.test`, `"${"x".repeat(40)} https://u:***@a.te…"`],
    [new Error("login failed for password=abc"), "Error: login failed for password=***"],
  ])("are masked by their name or their look: %#", ([value, words]) => {
    expect(show(value, new Redactor())).toBe(words);
  });

  test("are known by a method's or a key's name, and then masked everywhere", ({ journal }) => {
    const auth = journal.record("auth", {
      note: (_text: string) => {},
      login(_user: string, password: string, _remember = true) {
        return password.length;
      },
      getToken: () => "t-123456",
      put: (_name: string, value: string) => value.length,
      get: (_name: string) => "abc",
    });
    auth.note("hunter22 and t-123456");
    auth.login("ada", "hunter22", false);
    auth.getToken();
    auth.put("api-key", "abc");
    auth.get("api-key");
    expect(journal.timeline()).toMatchInlineSnapshot(`
      "+0ms  auth.note("*** and ***")
      +0ms  auth.login("ada", ***, false) → 8
      +0ms  auth.getToken() → ***
      +0ms  auth.put("api-key", ***) → 3
      +0ms  auth.get("api-key") → ***"
    `);
  });

  test("stay out of problems", ({ journal }) => {
    const api = journal.stub<{ call(url: string): void }>("api");
    expect(() => api.call("https://a.test/?token=abc")).toThrow(
      'api.call("https://a.test/?token=***") has no answer',
    );
    journal.takeProblems();
  });
});
