import { P } from "ts-pattern";
import { expect, test } from "../../vitest/index.js";
import type { FakeHttp } from "../index.js";

const API = "https://api.test/charges";
const post = async (http: FakeHttp, body: unknown, headers = {}) =>
  (await http.fetch(API, { method: "POST", body: JSON.stringify(body), headers })).text();

test("a route with `when` goes before a later one without, and only for its own requests", async ({
  http,
}) => {
  http.post(API, { text: "declined" }, { when: { json: { card: "bad" } } });
  http.post(API, { text: "paid" });
  expect([await post(http, { card: "bad" }), await post(http, { card: "good" })]).toEqual([
    "declined",
    "paid",
  ]);
});

test("a list goes before a route with `when`, and a list with `when` before both", async ({ http }) => {
  const when = { json: 1 };
  http.post(API, [{ text: "list with when" }], { when });
  http.post(API, [{ text: "list" }]);
  http.post(API, { text: "when" }, { when });
  expect([await post(http, 1), await post(http, 1), await post(http, 1)]).toEqual([
    "list with when",
    "list",
    "when",
  ]);
});

test("of two routes whose `when` fits, the latest answers", async ({ http }) => {
  http.post(API, { text: "large" }, { when: { json: { cents: P.number.gt(100) } } });
  http.post(API, { text: "huge" }, { when: { json: { cents: P.number.gt(9000) } } });
  expect([await post(http, { cents: 500 }), await post(http, { cents: 9500 })]).toEqual(["large", "huge"]);
});

test("headers that are not named may be anything, but a body is stated whole", async ({ http }) => {
  http.post(API, { text: "other" });
  http.post(API, { text: "ada" }, { when: { headers: { "X-User": "ada" }, json: { a: 1 } } });
  http.post(API, { text: "part" }, { when: { json: expect.objectContaining({ c: 3 }) } });
  expect([
    await post(http, { a: 1 }, { "x-user": "ada", "x-trace": "1" }),
    await post(http, { a: 1 }, { "x-user": "bob" }),
    await post(http, { a: 1, b: 2 }, { "x-user": "ada" }),
    await post(http, { b: 2, c: 3 }),
  ]).toEqual(["ada", "other", "other", "part"]);
});

test("a form is matched by its fields, and the handler can still read it", async ({ http }) => {
  http.post(API, async (request) => ({ text: await request.text() }), { when: { form: { plan: "pro" } } });
  const response = await http.fetch(API, { method: "POST", body: new URLSearchParams({ plan: "pro" }) });
  expect(await response.text()).toBe("plan=pro");
});

test("a condition is read when its route is added", async ({ http }) => {
  const when = { json: { n: 1 } };
  http.post(API, { text: "one" }, { when });
  when.json.n = 2;
  http.post(API, { text: "two" }, { when });
  expect([await post(http, { n: 1 }), await post(http, { n: 2 })]).toEqual(["one", "two"]);
});

test("a request that fits no `when` is a problem that shows the condition", async ({ http, journal }) => {
  http.post(API, {}, { when: { json: { card: "good" } } });
  await expect(post(http, { card: "bad" })).rejects.toThrow(
    `Closest: POST ${API} when { json: { card: "good" } }.`,
  );
  expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted" }]);
});

test("a condition on what no request has is refused", ({ http }) => {
  expect(() => http.post(API, {}, { when: { query: {} } as never })).toThrow('`when` cannot have "query"');
});
