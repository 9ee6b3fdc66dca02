import { expect, test } from "../vitest/index.js";
import { checkMessage } from "./email.js";

test("a field that is undefined is no field at all", async ({ email }) => {
  const message = { to: "ada@example.com", priority: undefined };
  expect((await email.send(message)).accepted).toEqual(["ada@example.com"]);
});

test.for([
  [null, "takes a message, such as"],
  [{ attachments: [null] }, "needs each attachment's `content`"],
  [
    { attachments: [{ content: "", href: "x" }] },
    "It takes filename, content, contentType, encoding, cid, contentDisposition.",
  ],
] as const)("refuses %j", ([message, words]) => {
  expect(() => checkMessage(message as never)).toThrow(words);
});
