import { describe, expect, expectTypeOf, test } from "vitest";
import { createFakePorts, type FakeHttp } from "../index.js";
import type { HttpPattern } from "./types.js";

const API = "https://api.test";
const textOf = async (http: FakeHttp, path: string, method = "GET") =>
  (await http.fetch(API + path, { method })).text();

async function paramsOf(pattern: HttpPattern, url: string) {
  const { http } = createFakePorts();
  http.get("*", { json: "no match" });
  http.get(pattern, (_request, { params }) => ({ json: params }));
  return (await http.fetch(url)).json();
}

describe("a pattern", () => {
  test.for<[HttpPattern, string, object]>([
    [API, `${API}/?any=1#part`, {}],
    ["HTTPS://API.test:443/a", `${API}/a`, {}],
    [new URL(`${API}/a`), `${API}/a`, {}],
    ["/a", "http://other.test:8080/a", {}],
    [`${API}/users/:id`, `${API}/users/a%20b%2Fc%2525`, { id: "a b/c%25" }],
    [`${API}/users/:user_id/posts/:p2`, `${API}/users/1/posts/2`, { user_id: "1", p2: "2" }],
    [`${API}/:from-:to.json`, `${API}/a-b.json`, { from: "a", to: "b" }],
    [`${API}/models/:model:predict`, `${API}/models/m1:predict`, { model: "m1" }],
    [`${API}/files/*`, `${API}/files/a/b.txt`, { 0: "a/b.txt" }],
    [`${API}/files/*`, `${API}/files/`, { 0: "" }],
    [`${API}/a*/x/:id/*.txt`, `${API}/ab/c/x/7/d.txt.txt`, { 0: "b/c", id: "7", 1: "d.txt" }],
    ["*/users", `${API}/v1/users`, { 0: "/v1" }],
    ["https://*.API.test/a", "https://eu.west.api.test/a", { 0: "eu.west" }],
    ["https://:tenant.api.test/a", "https://acme.api.test/a", { tenant: "acme" }],
    ["http://localhost:*", "http://localhost:3000/a", { 0: "3000", 1: "a" }],
    ["*://api.test/a", `${API}/a`, { 0: "https" }],
    [`${API}/é b@c`, `${API}/%c3%a9%20b%40c`, {}],
    [`${API}/é/(a)+/:id`, `${API}/é/(a)+/1`, { id: "1" }],
    [`${API}/a%2A`, `${API}/a*`, {}],
    [`${API}/s?q=a b&tag=1&tag=2`, `${API}/s?tag=2&other=x&q=a+b&tag=1`, {}],
    [`${API}/s?q=:term&page=*`, `${API}/s?page=&q=%25`, { term: "%" }],
    [/\/users\/(?<id>[^/]+)(\/posts)?$/g, `${API}/users/a%20b`, { 0: "a b", id: "a b" }],
    [/HTTPS/iy, API, {}],
  ])("%s matches %s", async ([pattern, url, params]) => {
    expect(await paramsOf(pattern, url)).toEqual(params);
  });

  test.for<[HttpPattern, string]>([
    [API, `${API}/a`],
    [`${API}/a`, `${API}/a/`],
    [`${API}/:id/a`, `${API}/1/A`],
    [`${API}/a`, "http://api.test/a"],
    [`${API}/a/b`, `${API}/a%2Fb`],
    [`${API}/users/:id`, `${API}/users/`],
    [`${API}/users/:id`, `${API}/users/1/posts`],
    [`${API}/a*`, `${API}/ba`],
    [`${API}/*a*a`, `${API}/a`],
    [`${API}/:id.json`, `${API}/1xjson`],
    [`${API}/models/a:predict`, `${API}/models/a:other`],
    ["https://*.api.test/a", "https://other.test/x.api.test/a"],
    [`${API}/s?q=a&page=1`, `${API}/s?q=a&page=2`],
    [`${API}/s?q=*`, `${API}/s`],
    [`${API}/s?q=:term`, `${API}/s`],
    [`${API}/s?q=a:b`, `${API}/s?q=c`],
    [`${API}/s?q=:a b`, `${API}/s?q=c`],
    [/users$/, `${API}/posts`],
    [`${API}/*a*a*a*a*a*a*a*a*b`, `${API}/${"a".repeat(5000)}`],
  ])("%s does not match case %#", async ([pattern, url]) => {
    expect(await paramsOf(pattern, url)).toBe("no match");
  });

  test.for([
    "api.test/users",
    "ftp://api.test/a",
    "https://a:b@api.test/",
    "https://a b/",
    "x https://api.test",
    undefined,
  ])("%s is refused", (pattern) => {
    expect(() => createFakePorts().http.get(pattern as string, {})).toThrow(
      /^\S.* is not a pattern\. Give an http or https URL/,
    );
  });

  test("that is refused does not show its password", () => {
    expect(() => createFakePorts().http.get("https://ada:hunter2@api.test/", {})).toThrow(
      "'https://***@api.test/' is not",
    );
  });

  test("types its params", () => {
    createFakePorts().http.get("https://api.test:8443/:user/:file.json", (_request, { params }) => {
      expectTypeOf(params.user).toEqualTypeOf<string>();
      expectTypeOf(params.file).toEqualTypeOf<string>();
      expectTypeOf(params["other"]).toEqualTypeOf<string | undefined>();
      return {};
    });
  });
});

describe("routes", () => {
  test("each control answers its own method", async () => {
    const { http } = createFakePorts();
    const methods = ["get", "post", "put", "patch", "delete", "head"] as const;
    http.all("/", { headers: { by: "all" } });
    for (const method of methods) http[method]("/", { headers: { by: method } });
    const responses = await Promise.all(
      [...methods, "options"].map((method) => http.fetch(API, { method: method.toUpperCase() })),
    );
    expect(responses.map(({ headers }) => headers.get("by"))).toEqual([...methods, "all"]);
  });

  test("a later one overrides an earlier one, however specific", async () => {
    const { http } = createFakePorts();
    http.get(`${API}/a`, { text: "first" });
    http.all("*", { text: "second" });
    expect(await textOf(http, "/a")).toBe("second");
    http.get(`${API}/a`, { text: "third" });
    expect([await textOf(http, "/a"), await textOf(http, "/a")]).toEqual(["third", "third"]);
  });

  test("a list and `times` go before the same route's single reply, in order", async () => {
    const { http } = createFakePorts();
    http.get("/a", [{ text: "1" }, () => ({ text: "2" })]);
    http.get("/a", { text: "3" }, { times: 2 });
    http.get("/a", { text: "rest" });
    expect(await Promise.all(Array.from({ length: 6 }, () => textOf(http, "/a")))).toEqual([
      "1",
      "2",
      "3",
      "3",
      "rest",
      "rest",
    ]);
  });

  test("a list that is used up uncovers the route that it hid", async () => {
    const { http } = createFakePorts();
    http.get("/a", { text: "oldest" });
    http.get("/*", { text: "hidden" });
    http.get("/a", [{ text: "once" }]);
    expect([await textOf(http, "/a"), await textOf(http, "/a")]).toEqual(["once", "hidden"]);
  });

  test("a request after the list is a problem", async () => {
    const { http, journal } = createFakePorts();
    http.get("/a", { text: "1" }, { times: 2 });
    http.post("/a", {});
    await Promise.allSettled([1, 2, 3].map(() => textOf(http, "/a")));
    expect(journal.takeProblems()).toMatchObject([
      {
        kind: "exhausted",
        message: `GET ${API}/a came after the 2 replies of GET /a ran out. Lengthen the list, add a single reply to answer the rest, or find the extra request.`,
      },
    ]);
  });

  test("a list that is not used up is a problem", () => {
    const { http, journal } = createFakePorts();
    http.get("/a?page=1", [{}]);
    expect(() => journal.verify()).toThrow("The route GET /a?page=1 has 1 scripted reply left");
  });

  test("bad options are refused", () => {
    const { http } = createFakePorts();
    expect(() => http.get("/", [{}], { times: 2 })).toThrow(
      "A list is used once, in order. Give `times` with a single reply.",
    );
    expect(() => http.get("/", {}, { times: 1, delay: 1 } as never)).toThrow("The options of a route");
    expect(() => http.get("/", {}, 3 as never)).toThrow("The options of a route");
    expect(() => http.get("/", {}, { times: 0 })).toThrow(RangeError);
  });
});

describe("a request with no route", () => {
  test("rejects with a problem that shows the three closest", async () => {
    const { http, journal } = createFakePorts();
    http.get("http://elsewhere.example/x", {});
    http.post(`${API}/users/:id`, {});
    http.get(`${API}/users/:id`, {});
    http.get(`${API}/invoices`, {});
    http.put("*", {});
    const error = await textOf(http, "/user/7").catch((caught: unknown) => caught);
    expect(journal.takeProblems()).toEqual([error]);
    expect(error).toMatchObject({
      kind: "unscripted",
      message: `No route for GET ${API}/user/7. Closest: PUT *, GET ${API}/users/:id, POST ${API}/users/:id. Add one with http.get().`,
    });
    expect(http.requests).toHaveLength(1);
  });

  test("says so when there are none", async () => {
    await expect(textOf(createFakePorts().http, "/", "OPTIONS")).rejects.toThrow(
      `No route for OPTIONS ${API}/. There are no routes. Add one with http.all().`,
    );
  });

  test.for(["POST", "PUT", "PATCH", "DELETE", "HEAD"])("names the control for %s", async (method) => {
    await expect(textOf(createFakePorts().http, "/", method)).rejects.toThrow(
      `http.${method.toLowerCase()}()`,
    );
  });

  test(
    "stops looking for the closest when code keeps missing among many routes",
    { timeout: 60_000 },
    async () => {
      const { http, journal } = createFakePorts();
      for (let route = 0; route < 1000; route++) http.get(`/${route}`, {});
      await Promise.allSettled(Array.from({ length: 101 }, () => textOf(http, "/x")));
      expect(journal.takeProblems().slice(99)).toMatchObject([
        { message: expect.stringContaining("Closest") },
        { message: `No route for GET ${API}/x. Add one with http.get().` },
      ]);
    },
  );

  test("keeps secrets out", async () => {
    const { http } = createFakePorts();
    http.get("/a?app_key=hunter1", {});
    await expect(textOf(http, "/b?page=1&app_key=hunter2&x=1")).rejects.toThrow(
      `/b?page=1&app_key=***&x=1. Closest: GET /a?app_key=***`,
    );
  });
});
