import { P } from "ts-pattern";
import { expect, test as base } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

const url = "https://api.test/users";
const JSON_TYPE = { "content-type": "application/json" };

const test = base.extend<{
  post: (body: RequestInit["body"], headers?: Record<string, string>) => Promise<unknown>;
}>({
  post: ({ http }, use) => {
    http.all(url, {});
    return use((body, headers) => http.fetch(url, { method: "POST", body, headers }));
  },
});

test("toHaveRequested passes for each request's method, URL and body", async ({ http, post }) => {
  await http.fetch(url);
  await post('{"name":"Ada"}', JSON_TYPE);
  expect(http).toHaveRequested([
    { method: "GET", url },
    { method: "POST", url, json: { name: "Ada" } },
  ]);
  expect(http).toHaveRequested([{ url }, { method: "POST", url, json: { name: P.string } }]);
});

test("toHaveRequested fails on a method, header or body that the test left out", async ({ http, post }) => {
  await post('{"name":"Ada"}', { ...JSON_TYPE, authorization: "hunter2", "x-id": "1" });
  expect(errorOf(() => expect(http).toHaveRequested([{ url }, `GET ${url}`])).message).toMatchInlineSnapshot(`
    "The requests (1 in all) are not as expected.
      [0].method: not expected, received "POST"
      [0].headers: not expected, received { authorization: ***, "x-id": "1" }
      [0].json: not expected, received { name: "Ada" }
      [1]: expected "GET https://api.test/users", received nothing"
  `);
});

test("toHaveRequested works under .not", async ({ http, post }) => {
  await post(null);
  await http.fetch(url);
  expect(http).not.toHaveRequested([]);
  expect(failure(() => expect(http).not.toHaveRequested([P._, P._]))).toEqual([
    `The requests match, and were expected not to: [{ method: "POST", url: "${url}" }, { url: "${url}" }]`,
  ]);
});

test("a line states only the method and the URL", async ({ http, post }) => {
  await post("text", { "x-id": "1" });
  expect(http).toHaveRequested([`POST ${url}`]);
  expect(http).toHaveRequested([P.string.endsWith("/users")]);
  expect(http).toHaveRequested(expect.arrayContaining([expect.stringContaining("POST")]));
  expect(failure(() => expect(http).toHaveRequested([`PUT ${url}`]))[1]).toBe(
    `  [0]: expected "PUT ${url}", received "POST ${url}"`,
  );
});

test("a URL may be spelt as it was given to fetch", async ({ http }) => {
  http.get("https://api.test/*", {});
  await http.fetch("https://API.test?q=a b");
  expect(http).toHaveRequested(["GET https://API.test?q=a b"]);
  expect(http).toHaveRequested([{ url: "https://API.test?q=a b" }]);
  expect(http).toHaveRequested([{ url: "https://api.test/?q=a%20b" }]);
  expect(http).not.toHaveRequested([{ url: "https://api.test" }]);
});

test("headers have any case, and those that fetch adds may be stated", async ({ http, post, clock }) => {
  await post(null, { "x-id": "1" });
  const request = { method: "POST", url, time: clock.now(), text: "" };
  expect(http).toHaveRequested([{ ...request, headers: { "X-Id": "1", Accept: "*/*" } }]);
  expect(http).toHaveRequested([{ ...request, headers: expect.objectContaining({ "X-ID": "1" }) }]);
  expect(http).toHaveRequested([expect.objectContaining({ headers: { "X-Id": "1" } })]);
  expect(http).not.toHaveRequested([{ ...request, headers: {} }]);
});

test.for([
  ["application/json; charset=utf-8", "{}"],
  ["application/x-www-form-urlencoded", "a=1"],
  ["text/plain;charset=UTF-8", "a"],
  ["multipart/form-data; boundary=x", "a"],
] as const)("the content type %s goes without saying", async ([type, text], { http, post }) => {
  await post(text, { "content-type": type });
  expect(http).toHaveRequested([{ method: "POST", url, text }]);
  expect(http).toHaveRequested([{ method: "POST", url, text, headers: { "content-type": type } }]);
});

test.for([
  ["application/json", "not JSON"],
  ["application/json-patch+json", "[]"],
  ["text/csv", "a"],
] as const)("the content type %s must be stated for %s", async ([type, text], { http, post }) => {
  await post(text, { "content-type": type });
  expect(failure(() => expect(http).toHaveRequested([{ method: "POST", url, text }]))[1]).toBe(
    `  [0].headers: not expected, received { "content-type": "${type}" }`,
  );
});

test("a body may be stated as a form, text or bytes", async ({ http, post }) => {
  await post(new URLSearchParams("a=1&b=2&b=3"));
  const request = { method: "POST", url };
  expect(http).toHaveRequested([{ ...request, form: { a: "1", b: ["2", "3"] } }]);
  expect(http).toHaveRequested([{ ...request, body: "a=1&b=2&b=3" }]);
  expect(http).toHaveRequested([{ ...request, body: Buffer.from("a=1&b=2&b=3") }]);
});

test("a body that was left out is shown in the form that suits it", async ({ http, post }) => {
  await post(new URLSearchParams("user=ada&password=x"));
  await post("a=1");
  await post(Uint8Array.of(255));
  const request = { method: "POST", url };
  expect(failure(() => expect(http).toHaveRequested([request, { ...request, json: 1 }, request])))
    .toMatchInlineSnapshot(`
    [
      "The requests (3 in all) are not as expected.",
      "  [0].form: not expected, received { user: "ada", password: *** }",
      "  [1].json: expected 1, received nothing",
      "  [1].text: not expected, received "a=1"",
      "  [2].body: not expected, received <1 byte>",
    ]
  `);
});

test("a line without its method, or a strange field, is refused", ({ http }) => {
  expect([
    ...failure(() => expect(http).not.toHaveRequested([url])),
    // @ts-expect-error no such field
    ...failure(() => expect(http).not.toHaveRequested([{ url, jsn: 1 }])),
  ]).toMatchInlineSnapshot(`
    [
      "toHaveRequested takes a list such as [{ method, url, json }] or ["GET https://api.test/users"], and one of its items is a string. In short, an item is a method and a whole URL, such as "GET https://api.test/users".",
      "toHaveRequested knows no field "jsn". The fields are method, url, headers, json, form, text, body, time.",
    ]
  `);
});
