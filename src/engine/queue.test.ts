import { expect, test } from "vitest";
import { Queue } from "./queue.js";

test("gives thousands of items back in order, and then nothing", () => {
  const queue = new Queue<number>();
  const numbers = Array.from({ length: 5000 }, (_, n) => n);
  for (const n of numbers) queue.push(n);
  expect(numbers.map(() => queue.shift())).toEqual(numbers);
  expect([queue.shift(), queue.peek(), queue.size]).toEqual([undefined, undefined, 0]);
});
