import { expect, test } from "vitest";
import { TextPipe } from "./text-pipe.js";

const MUCH = Buffer.alloc(2 ** 24, "a");

test("a writer never waits while nobody is reading", () => {
  expect(new TextPipe().write(MUCH)).toBe(true);
});

test("a writer waits for a reader that has fallen behind, until it leaves", async () => {
  const pipe = new TextPipe();
  const reader = pipe[Symbol.asyncIterator]();
  const reading = reader.next();
  expect(pipe.write(Buffer.from("little"))).toBe(true);
  await reading;
  let resumes = 0;
  expect(pipe.write(MUCH, () => resumes++)).toBe(false);
  await reader.return();
  expect([resumes, pipe.write(MUCH)]).toEqual([1, true]);
});
