import assert from "node:assert/strict";
import { describe, expect, test } from "../../vitest/index.js";
import { httpErrors } from "../index.js";

const API = "https://api.test/";

test("a response's members are enumerable, as the platform's are", async ({ http }) => {
  http.get(API, {});
  const membersOf = (response: Response) => {
    const names = [];
    for (const name in response) names.push(name);
    return names.toSorted();
  };
  expect(membersOf(await http.fetch(API))).toEqual(membersOf(new Response()));
});

test.for([
  { method: "HEAD", reply: {}, length: null },
  { method: "HEAD", reply: { body: null }, length: null },
  { method: "HEAD", reply: { text: "" }, length: "0" },
  { method: "HEAD", reply: { text: "abc" }, length: "3" },
  { method: "HEAD", reply: { headers: { "content-length": "0" } }, length: "0" },
  { method: "GET", reply: {}, length: "0" },
])("$method of $reply has the length $length", async ({ method, reply, length }, { http }) => {
  http.all(API, reply);
  await http.fetch(API, { method: "HEAD" });
  expect((await http.fetch(API, { method })).headers.get("content-length")).toBe(length);
});

test("a server turns away a method that is not in capitals", async ({ http }) => {
  http.serve(API, () => new Response("reached"));
  const response = await http.fetch(API, { method: "Purge" });
  expect([response.status, response.statusText, await response.text()]).toEqual([400, "Bad Request", ""]);
  expect(http).toHaveRequested([{ method: "Purge", url: API }]);
});

describe("a body's generator that throws", () => {
  const failing = (fail: () => unknown) =>
    async function* () {
      yield "a";
      await fail();
    };

  test.for<[string, () => unknown]>([
    ["a failed expect", () => expect(1).toBe(2)],
    ["a failed matcher of ours", () => expect(new Error("a")).toRetryAfter(1)],
    ["a failed assert", () => assert.fail("no")],
    ["an unknown name", () => new Function("missing")()],
    ["a read of undefined", () => new Function("undefined.a")()],
    ["a call of what is no function", () => new Function("Math.nope()")()],
  ])("is a problem for %s, and still cuts the body", async ([, fail], { http, journal }) => {
    http.get(API, [{ body: failing(fail) }, { events: failing(fail) }]);
    await expect((await http.fetch(API)).text()).rejects.toThrow("terminated");
    await expect((await http.fetch(API)).text()).rejects.toThrow("terminated");
    const problem = { kind: "threw", message: expect.stringContaining(`The reply to GET ${API} threw: `) };
    expect(journal.takeProblems()).toMatchObject([problem, problem]);
  });

  test.for([
    httpErrors.reset(),
    new TypeError("network error", { cause: "reset" }),
    new Error("Cannot go on"),
    "gone",
    null,
  ])("is no problem for %s", async (error, { http, journal }) => {
    http.get(API, { body: failing(() => Promise.reject(error)) });
    await expect((await http.fetch(API)).text()).rejects.toThrow("terminated");
    expect(journal.takeProblems()).toEqual([]);
  });
});
