import { expect, test } from "../vitest/index.js";
import { checkMessage } from "./email.js";

test("a field that is undefined is no field at all", async ({ email }) => {
  const message = { to: "ada@example.com", raw: undefined };
  expect((await email.send(message)).accepted).toEqual(["ada@example.com"]);
});

test.for([
  [null, "takes a message, such as"],
  [{ attachments: [null] }, "An attachment must be an object"],
  [{ attachments: [{ content: "", href: "x" }] }, "Read a file or a URL first"],
  [{ attachments: [{ filename: "a" }] }, "An attachment has no content"],
  [{ reply_to: "a@example.com" }, 'cannot have "reply_to"'],
  [{ subjct: "Hi" }, 'cannot have "subjct"'],
  [{ form: "a@example.com" }, 'cannot have "form"'],
  [{ attachment: [] }, 'cannot have "attachment"'],
  [{ Subject: "Hi" }, 'cannot have "Subject"'],
  [{ icalEvent: { path: "a.ics" } }, 'cannot have "icalEvent"'],
  [{ envelope: { to: "a@example.com" } }, 'cannot have "envelope"'],
  [{ priority: "urgent" }, '"priority" must be "high" or "normal" or "low"'],
  [{ references: [1] }, '"references" must be a string, or a list'],
] as const)("refuses %j", ([message, words]) => {
  expect(() => checkMessage(message as never)).toThrow(words);
});
