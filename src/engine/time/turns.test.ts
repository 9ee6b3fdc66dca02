import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "./turns.js";

test("a waiter's microtasks all run before the next waiter's turn", async () => {
  const turns = new Turns(() => false);
  const events: string[] = [];
  const wait = async (name: string) => {
    await turns.next();
    events.push(`${name} starts`);
    for (let microtask = 0; microtask < 20; microtask++) await undefined;
    events.push(`${name} ends`);
  };
  await Promise.all([wait("a"), wait("b")]);
  expect([events, turns.used]).toEqual([["a starts", "a ends", "b starts", "b ends"], 2]);
});

test("waiters that ask together are served in one trip round the event loop", async () => {
  const turns = new Turns(() => false);
  for (let n = 0; n < 5; n++) void turns.next();
  await setImmediate();
  expect(turns.used).toBe(5);
});

test("waking many times gives one idle turn, and then it rests", async () => {
  let idleTurns = 0;
  const turns = new Turns(() => (idleTurns++, false));
  for (let n = 0; n < 5; n++) turns.wake();
  await setImmediate();
  await setImmediate();
  expect(idleTurns).toBe(1);
});
