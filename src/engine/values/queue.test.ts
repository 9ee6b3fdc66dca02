import { expect, test } from "vitest";
import { Queue } from "./queue.js";

test("gives thousands of items back in order, and then nothing", () => {
  const queue = new Queue<number>();
  const numbers = Array.from({ length: 5000 }, (_, n) => n);
  for (const n of numbers) queue.push(n);
  expect(numbers.map(() => queue.shift())).toEqual(numbers);
  expect([queue.shift(), queue.peek(), queue.size]).toEqual([undefined, undefined, 0]);
});

test("an item that is put back comes first, whether or not any was taken", () => {
  const queue = new Queue<string>();
  queue.shift();
  queue.push("c");
  queue.unshift("b");
  expect([queue.size, queue.shift()]).toEqual([2, "b"]);
  queue.unshift("a");
  expect([queue.shift(), queue.shift(), queue.size]).toEqual(["a", "c", 0]);
});
