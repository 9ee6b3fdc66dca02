import { expect, test } from "vitest";
import { currentScope } from "../../scope/index.js";
import { runInScope } from "../../scope/storage.js";
import { Holds } from "./holds.js";
import { hasTouchedReal, heldScopeOf, OpenWork, originNow } from "./origin.js";

const newHolds = (isReal = false) => new Holds({ ports: {} }, isReal, () => {});
const never = () => new Promise<never>(() => {});
const heldBy = () => heldScopeOf(currentScope())?.hold.label;

test("real work holds time for a promise, and not for a plain value", () => {
  const holds = newHolds();
  expect(holds.hasRunReal).toBe(false);
  expect([holds.runReal("get", heldBy), holds.isHolding, holds.hasRunReal]).toEqual(["get", false, true]);
  void holds.runReal("query", never);
  expect(holds.isHolding).toBe(true);
});

test("each step of a real async iterator is real, and holds time until it ends", async () => {
  const holds = newHolds();
  const rows = holds.runReal("cursor", async function* (): AsyncGenerator<unknown> {
    yield yield heldBy();
  });
  expect(holds.isHolding).toBe(false);
  const step = rows.next();
  expect([holds.isHolding, (await step).value, holds.isHolding]).toEqual([true, "cursor", false]);
  expect((await rows.next("sent")).value).toBe("sent");
});

test.for([{ next: never }, { [Symbol.asyncIterator]: never }])("half an iterator is left alone", (half) => {
  expect(newHolds().runReal("get", () => ({ ...half }))).toStrictEqual(half);
});

test.for([
  { isTestReal: false, isCallerReal: false, isReal: false },
  { isTestReal: true, isCallerReal: false, isReal: true },
  { isTestReal: false, isCallerReal: true, isReal: true },
])("what a piece of real work leaves running is as real as its caller: %j", async (row) => {
  const caller = { parent: undefined, host: undefined, isReal: row.isCallerReal };
  const left = await runInScope(caller, () => newHolds(row.isTestReal).runRealOnce("start", currentScope));
  expect([left?.isReal, heldScopeOf(left)]).toEqual([row.isReal, undefined]);
});

test("a callback of real work is the program's own code, and time may move until it ends", async () => {
  const holds = newHolds();
  let body!: Promise<unknown>;
  void holds.runReal("transaction", () => ((body = holds.leaveReal(async () => heldBy())), never()));
  expect([holds.isHolding, await body, holds.isHolding]).toEqual([false, undefined, true]);
});

test("a callback's plain value is given at once, under a hold or not", () => {
  const holds = newHolds();
  const call = () => holds.leaveReal(() => 7);
  expect([call(), holds.runReal("each", call)]).toEqual([7, 7]);
});

test("a silent statement lets time move only while a transaction is open", async () => {
  const holds = newHolds();
  void holds.runReal("update", never);
  holds.assumeBlocked();
  const transaction = holds.runReal("transaction", () => holds.leaveReal(never));
  expect(holds.isHolding).toBe(true);
  holds.assumeBlocked();
  expect(holds.isHolding).toBe(false);
  holds.failCallbacks(new Error("The process died."));
  await expect(transaction).rejects.toThrow("The process died.");
  expect(holds.isHolding).toBe(true);
});

test("a hold speaks for the real scopes of its own fakes inside it, and for no others", () => {
  const parent = newHolds().runReal("query", currentScope)!;
  const inside = { parent, host: parent.host, isReal: true };
  const scopes = [inside, { ...inside, isReal: false }, { ...inside, host: { ports: {} } }];
  expect(scopes.map(heldScopeOf)).toEqual([parent, undefined, undefined]);
  expect(runInScope(inside, originNow)).toBe(undefined);
});

test("fakes have touched something real only after work that ends in no fixed order", () => {
  const scope = { parent: undefined, host: { ports: {} }, isReal: false };
  runInScope(scope, () => originNow(true));
  expect(hasTouchedReal(scope.host)).toBe(false);
  runInScope(scope, () => originNow());
  expect(hasTouchedReal(scope.host)).toBe(true);
});

test.for([true, false])("a table of work that is over (%s) takes little time and memory", (isOver) => {
  let asked = 0;
  const table = new OpenWork<number, object>(() => (asked++, isOver));
  for (let id = 0; id < 2000; id++) table.add(id, {});
  expect(asked).toBeLessThan(4000);
  expect(table.all.size - table.list().length).toBeLessThanOrEqual(256);
});
