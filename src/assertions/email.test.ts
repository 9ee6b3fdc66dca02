import { P } from "ts-pattern";
import { emailErrors } from "../fakes/index.js";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

const mail = { from: "app@example.com", to: "ada@example.com", subject: "Hi", text: "Hello" };

test("toHaveSent passes for the mails as they were given", async ({ email }) => {
  expect(email).toHaveSent([]);
  await email.send(mail);
  await email.send({ ...mail, to: ["Bob <bob@example.com>"] });
  expect(email).toHaveSent([mail, { ...mail, to: ["Bob <bob@example.com>"] }]);
});

test("toHaveSent fails on a wrong field, a field left out and an extra mail", async ({ email }) => {
  await email.send({ ...mail, bcc: "eve@example.com" });
  await email.send(mail);
  expect(errorOf(() => expect(email).toHaveSent([{ ...mail, subject: "Ho" }])).message)
    .toMatchInlineSnapshot(`
    "The mails sent (2 in all) are not as expected.
      [0].subject: expected "Ho", received "Hi"
      [0].bcc: not expected, received "eve@example.com"
      [1]: not expected, received { from: "app@example.com", to: "ada@example.com", subject: "Hi", text: "Hello" }"
  `);
});

test("toHaveSent works under .not", async ({ email }) => {
  await email.send(mail);
  expect(email).not.toHaveSent([]);
  expect(failure(() => expect(email).not.toHaveSent([mail]))).toEqual([
    'The mails sent match, and were expected not to: [{ from: "app@example.com", to: "ada@example.com", subject: "Hi", text: "Hello" }]',
  ]);
});

test("patterns stand for a field, a mail or the list", async ({ email }) => {
  await email.send(mail);
  expect(email).toHaveSent([{ ...mail, subject: expect.any(String), text: P.string.startsWith("Hell") }]);
  expect(email).toHaveSent([expect.objectContaining({ subject: "Hi", accepted: ["ada@example.com"] })]);
  expect(email).toHaveSent([P.shape({ subject: "Hi", time: P.number })]);
  expect(email).toHaveSent([P.when((sent) => sent.subject === "Hi")]);
  expect(email).toHaveSent(expect.arrayContaining([mail]));
  expect(email).toHaveSent(P.array({ to: "ada@example.com" }));
  expect(email).toHaveSent([mail, ...P.array()]);
  expect(email).not.toHaveSent(P.array({ to: "bob@example.com" }));
});

test("what the fake fills in may be stated", async ({ email, clock }) => {
  const { messageId, envelope, accepted } = await email.send(mail);
  expect(email).toHaveSent([{ ...mail, messageId, envelope, accepted, time: clock.now() }]);
  expect(email).not.toHaveSent([{ ...mail, time: 0 }]);
});

test("a message id that the code chose must be stated, as it was given", async ({ email }) => {
  await email.send({ ...mail, messageId: "1@example.com" });
  await email.send({ ...mail, messageId: "<2@example.com>" });
  expect(email).not.toHaveSent([mail, { ...mail, messageId: "<2@example.com>" }]);
  expect(email).toHaveSent([
    { ...mail, messageId: "1@example.com" },
    { ...mail, messageId: "<2@example.com>" },
  ]);
});

test("a failed attempt is not a mail sent", async ({ email, journal }) => {
  journal.on(email.send).rejects(emailErrors.connectionRefused());
  await expect(email.send(undefined as never)).rejects.toThrow("ECONNREFUSED");
  expect(email).toHaveSent([]);
});

test("an expectation that nothing could meet is refused, under .not too", ({ email }) => {
  expect([
    // @ts-expect-error no such field
    ...failure(() => expect(email).not.toHaveSent([{ subjct: "Hi" }])),
    // @ts-expect-error not a list
    ...failure(() => expect(email).not.toHaveSent(mail)),
    // @ts-expect-error not a mail
    ...failure(() => expect(email).not.toHaveSent(["Hi"])),
    // @ts-expect-error not a mail
    ...failure(() => expect(email).not.toHaveSent([[mail]])),
  ]).toMatchInlineSnapshot(`
    [
      "toHaveSent knows no field "subjct". The fields are from, sender, to, cc, bcc, replyTo, subject, text, html, messageId, inReplyTo, references, list, priority, date, headers, attachments, envelope, accepted, time.",
      "toHaveSent takes the whole list, such as [{ from, to, subject, text }], and was given {…}.",
      "toHaveSent takes a list such as [{ from, to, subject, text }], and one of its items is a string.",
      "toHaveSent takes a list such as [{ from, to, subject, text }], and one of its items is a list.",
    ]
  `);
});

test("the fields of a thread, a list and a transport's own must be stated too", async ({ email }) => {
  const to = "ada@example.com";
  const fields = {
    inReplyTo: "<1@a>",
    references: ["<1@a>"],
    list: { help: "https://a.test" },
    priority: "high",
    tag: "welcome",
  } as const;
  await email.send({ to, ...fields });
  expect(email).toHaveSent([{ to, ...fields }]);
  for (const name of Object.keys(fields))
    expect(email).not.toHaveSent([{ to, ...fields, [name]: undefined }]);
});
