import { expect, test } from "vitest";
import { CallLog, type Entry } from "./call.js";

test.for([
  [[2], [0, 1]],
  [[1], [0, 2]],
  [[0, 2], [1]],
])("of three calls, withdrawing %j leaves %j", ([withdrawn, left]) => {
  const log = new CallLog();
  const calls = [0, 1, 2].map((index) => ({ index }) as Entry);
  for (const call of calls) log.add(call);
  for (const at of withdrawn!) log.withdraw(calls[at]!);
  expect(log.list.map(({ index }) => index)).toEqual(left);
});
