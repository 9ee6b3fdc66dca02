import { expect, test } from "vitest";
import { likenessTo } from "./likeness.js";

test.for([
  ["users", "users", 1],
  ["night", "nacht", 0.25],
  ["abc", "abcd", 0.8],
  ["ab", "ba", 0],
  ["", "a", 0],
] as const)("%j is as like %j as %d", ([text, other, score]) => {
  expect(likenessTo(text)(other)).toBe(score);
});

test("only the first 300 letters count", () => {
  const start = "a".repeat(300);
  expect(likenessTo(`${start}bcd`)(`${start}xyz`)).toBe(1);
});
