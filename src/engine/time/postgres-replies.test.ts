import { expect, test } from "vitest";
import { PostgresReplies } from "./postgres-replies.js";

/** One message of the wire protocol for each letter. */
const messages = (types: string) => Buffer.from([...types].map((type) => `${type}\0\0\0\u0005I`).join(""));

function afterSending(...chunks: unknown[]) {
  const replies = new PostgresReplies();
  for (const chunk of chunks) replies.sent(chunk);
  return replies;
}

test.for<[string, boolean, unknown]>([
  ["a simple query", true, messages("Q")],
  ["an extended query", true, messages("PBDES")],
  ["a Sync with no body", true, Buffer.from("S\0\0\0\u0004")],
  ["an extended query that has no Sync yet", false, messages("PBDE")],
  ["a query and then a message of another protocol", false, messages("QG")],
  ["a query and then a part of a header", false, Buffer.concat([messages("Q"), Buffer.from("Q\0")])],
  ["a line of SMTP", false, Buffer.from("QUIT now\r\n")],
  ["text", false, messages("Q").toString()],
])("after %s, an answer is owed: %s", ([, isOwed, chunk]) => {
  expect(afterSending(chunk).isOutstanding).toBe(isOwed);
});

test("an answer is whole only at its ReadyForQuery", () => {
  const replies = afterSending(messages("Q"));
  expect(["N", "TD", "CZ"].map((types) => replies.received(messages(types)))).toEqual([false, false, true]);
  expect(replies.isOutstanding).toBe(false);
});

test("each query of a pipeline is owed its own answer", () => {
  const replies = afterSending(messages("QQ"), messages("Q"));
  expect(["ZZ", "C", "Z"].map((types) => replies.received(messages(types)))).toEqual([false, false, true]);
});

test.for([1, 2, 3, 4])("a ReadyForQuery that is cut after %i bytes counts once", (cut) => {
  const replies = afterSending(messages("QQ"));
  const ready = messages("Z");
  const parts = [ready.subarray(0, cut), ready.subarray(cut, 5), ready.subarray(5), ready];
  expect(parts.map((part) => replies.received(part))).toEqual([false, false, false, true]);
});

test("an answer that nobody asked for does not pay for a later query", () => {
  const replies = afterSending();
  expect(replies.received(messages("Z"))).toBe(false);
  replies.sent(messages("Q"));
  expect(replies.received(messages("ZZ"))).toBe(true);
  replies.sent(messages("Q"));
  expect(replies.isOutstanding).toBe(true);
});
