import "stillport/bridge";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { httpErrors } from "stillport/fakes";
import { expect, test } from "stillport/vitest";
import { fetch, request } from "undici";

const URL = "https://api.test/orders";

test("undici's fetch sends its body to a route, and follows a redirect", async ({ http, clock }) => {
  http.post(URL, { status: 303, headers: { location: "/orders/7" } });
  http.get(`${URL}/7`, { json: { id: 7 } });
  const response = await fetch(`${URL}?dry=1`, { method: "POST", body: "one" });
  expect([response.url, await response.json()]).toEqual([`${URL}/7`, { id: 7 }]);
  expect(http.requests.map(({ url, text }) => [url, text])).toEqual([
    [`${URL}?dry=1`, "one"],
    [`${URL}/7`, ""],
  ]);
  await clock.advance(0);
  expect(clock.pending).toEqual([]);
});

test("a route for this machine is answered too", async ({ http }) => {
  http.get("http://localhost:4321/", { text: "fake" });
  expect(await (await fetch("http://localhost:4321/")).text()).toBe("fake");
});

test.concurrent.for([1, 2, 3])("request %i gets its own test's route", async (id, { http, expect }) => {
  http.get(URL, { json: id });
  expect(await (await request(URL)).body.json()).toBe(id);
});

test.for([
  { reply: () => new Promise<never>(() => {}), limits: {}, code: "UND_ERR_HEADERS_TIMEOUT", at: 300_000 },
  { reply: { text: "a", stalls: true }, limits: { bodyTimeout: 700 }, code: "UND_ERR_BODY_TIMEOUT", at: 700 },
] as const)("$code comes on virtual time", async ({ reply, limits, code, at }, { http, clock }) => {
  http.get(URL, reply);
  await expect(clock.run(async () => (await request(URL, limits)).body.text())).rejects.toMatchObject({
    code,
  });
  expect(clock.monotonic()).toBe(at);
});

test("a scripted failure reaches undici as the socket's", async ({ http, journal }) => {
  journal.on(http.fetch).rejects(httpErrors.reset());
  await expect(fetch(URL)).rejects.toMatchObject({ message: "fetch failed", cause: { code: "ECONNRESET" } });
});

test("the test's own server stays reachable", async ({ http, onTestFinished }) => {
  const server = createServer((_request, response) => response.end("real")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const { body } = await request(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  expect([await body.text(), http.requests]).toEqual(["real", []]);
});
