import { expect, test } from "vitest";
import { referrerFor } from "./rules.js";

const PAGE = "https://app.test/page";

test.for([
  ["http://127.10.0.1/", PAGE],
  ["http://localhost/", PAGE],
  ["http://api.localhost/", PAGE],
  ["http://notlocalhost/", ""],
  ["http://localhost.test/", ""],
] as const)("a secure page's referrer goes to %s only if that is this machine", ([to, referrer]) => {
  expect(referrerFor(PAGE, "no-referrer-when-downgrade", new URL(to))).toBe(referrer);
});

test("a referrer of more than 4,096 characters is cut to its origin", () => {
  const sentFor = (length: number) => referrerFor(PAGE.padEnd(length, "e"), "unsafe-url", new URL(PAGE));
  expect([sentFor(4096).length, sentFor(4097)]).toEqual([4096, "https://app.test/"]);
});
