import fc from "fast-check";
import { expect, test } from "../../vitest/index.js";
import { ArgumentReader } from "./request.js";

const API = "https://api.test/";

function read(init: RequestInit) {
  try {
    const { settings, request } = new ArgumentReader().read(API, init);
    return { settings: { ...settings, headers: Object.entries(settings.headers) }, isPlain: !request };
  } catch (error) {
    return { settings: String(error), isPlain: false };
  }
}

test("options that are read without a Request are read as a Request reads them", () => {
  const name = fc.constantFrom(
    "Content-Type",
    "content-type",
    "X-A",
    "accept",
    "Cookie",
    "host",
    "a b",
    "\u212A",
  );
  const value = fc.constantFrom("a", "a b", "text/html", "b;c", " a", "a\t", "", "a\nb", "é");
  const init = fc.record(
    {
      method: fc.constantFrom("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "post", "TRACE"),
      headers: fc.dictionary(name, value, { maxKeys: 3, noNullPrototype: true }),
      signal: fc.constantFrom(new AbortController().signal, "no signal" as never),
      body: fc.constantFrom("", "text"),
    },
    { requiredKeys: [], noNullPrototype: true },
  );
  const plain = fc.sample(init, { seed: 1, numRuns: 2000 }).filter((one) => read(one).isPlain);
  // Any option that is not text sends the call through Request.
  const byRequest = plain.map((one) => read({ ...one, keepalive: false }));
  expect(byRequest).toEqual(plain.map((one) => ({ ...read(one), isPlain: false })));
  expect(plain.length).toBeGreaterThan(50);
});
