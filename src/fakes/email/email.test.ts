import { checkContract, emailContract, smtpContract } from "../../contracts/index.js";
import { portOf } from "../../engine/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { createFakePorts, emailErrors } from "../index.js";
import type { EmailError } from "./errors.js";

const mail = { from: "app@example.com", to: "ada@example.com", subject: "Hi", text: "Hello" };

describe("the contract", () => {
  test.for([...emailContract, ...smtpContract])("$name", ({ run }, { email }) => run(email));

  test("fails a fake that refuses nobody", async () => {
    const check = checkContract(smtpContract, (run) => run({ ...createFakePorts().email, refuse: () => {} }));
    await expect(check).rejects.toThrow("3 of 11 contract cases failed:\n- when some recipients are refused");
  });
});

test("sent holds the message as given, and what became of it", async ({ email, clock }) => {
  const message = {
    ...mail,
    bcc: ["bob@example.com"],
    attachments: [{ filename: "a.bin", content: Buffer.from("a") }],
  };
  email.refuse("Bob <BOB@example.com>");
  const { messageId, response } = await email.send(message);
  expect(response).toBe("250 OK: message queued");
  expect(email.sent).toStrictEqual([
    {
      ...message,
      messageId,
      envelope: { from: mail.from, to: [mail.to, "bob@example.com"] },
      accepted: [mail.to],
      time: clock.now(),
    },
  ]);
});

test("sent and the journal are not changed by later changes to the message or the result", async ({
  email,
  journal,
}) => {
  const message = { to: ["ada@example.com"] };
  const sending = email.send(message);
  message.to.length = 0;
  const result = await sending;
  result.accepted.length = result.envelope.to.length = 0;
  expect(email.sent).toMatchObject([{ to: [mail.to], accepted: [mail.to], envelope: { to: [mail.to] } }]);
  expect(journal.calls[0]?.args).toEqual([{ to: [mail.to] }]);
});

test("message ids follow the seed", async () => {
  const id = async (seed: number) => (await createFakePorts({ seed }).email.send(mail)).messageId;
  expect(await id(1)).toBe(await id(1));
  expect(await id(2)).not.toBe(await id(1));
});

test("headers count towards the envelope and the id, as in nodemailer", async ({ email }) => {
  const result = await email.send({
    replyTo: "help@example.com",
    headers: { Bcc: "cy@example.com", "Message-ID": "<x@y>" },
  });
  expect(result).toMatchObject({
    messageId: "<x@y>",
    envelope: { from: "help@example.com", to: ["cy@example.com"] },
  });
});

test("a refused login is an attempt, and no delivery", async ({ email, journal }) => {
  journal.on(email.send).rejects(emailErrors.loginRefused());
  await expect(email.send(mail)).rejects.toMatchObject({ code: "EAUTH", responseCode: 535 });
  expect([journal.calls.length, email.sent]).toEqual([1, []]);
});

test("a failure lists the error of each recipient", async ({ email }) => {
  email.refuse("ada@example.com", 503);
  await expect(
    email.send({ to: [{ name: "", address: "root" }, "ada@example.com", "bad"] }),
  ).rejects.toMatchObject({
    message: "Can't send mail - all recipients were rejected: 503 Recipient refused",
    permanent: false,
    rejectedErrors: [
      {
        recipient: "root",
        command: "RCPT TO",
        permanent: true,
        message: "Recipient command failed: 501 Error: Bad recipient address syntax",
      },
      { recipient: "ada@example.com", code: "EENVELOPE", responseCode: 503 },
      { recipient: "bad", code: "EENVELOPE", command: "API", message: 'Invalid recipient "bad"' },
    ],
  });
});

test("the server refuses a sender with no domain", async ({ email }) => {
  await expect(email.send({ ...mail, from: { name: "", address: "root" } })).rejects.toMatchObject({
    message: "Mail command failed: 501 Error: Bad sender address syntax",
    code: "EENVELOPE",
    command: "MAIL FROM",
  });
});

test.for([
  [undefined, "takes a message"],
  [{ ...mail, body: "x" }, 'cannot have "body". Use any of from, sender, to, cc'],
  [{ ...mail, text: { path: "report.txt" } }, '"text" must be a string'],
  [{ ...mail, attachments: [{ content: "x", encoding: "b64" }] }, '"encoding" must be one of Node'],
  [{ ...mail, attachments: {} }, '"attachments" must be a list'],
  [{ ...mail, attachments: [{ path: "report.txt" }] }, "Read a file or a URL first"],
  [{ ...mail, attachments: [{ content: "x", href: "y" }] }, 'cannot have "href"'],
] as const)(
  "a message that the port does not carry is a problem: %j",
  async ([message, words], { email, journal }) => {
    await expect(email.send(message as never)).rejects.toThrow(words);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unsupported" }]);
  },
);

test.for([399, 600, 450.5])("refuse does not take the code %s", (code, { email }) => {
  expect(() => email.refuse("ada@example.com", code)).toThrow(
    `an SMTP code from 400 to 599, and was given ${code}.`,
  );
});

test("refuse does not take a name", ({ email }) => {
  expect(() => email.refuse("Ada")).toThrow('email.refuse takes an address, and was given "Ada".');
});

test("the timeline shows recipients and subject, and no body", async ({ email, journal }) => {
  await email.send(mail);
  await email.send({ cc: mail.to, bcc: "bad" });
  expect(journal.timeline()).toMatchInlineSnapshot(`
    "+0ms  email.send({ to: "ada@example.com", subject: "Hi" }) → 1 accepted
    +0ms  email.send({ cc: "ada@example.com", bcc: "bad" }) → 1 accepted, 1 rejected"
  `);
});

test("its faults strike before the mail goes out, or after", async ({ email, clock }) => {
  const outcomes = [];
  for (const { name, strike } of portOf(email)!.traits.faults!({} as never)) {
    const error = await clock
      .run(async () => strike(() => email.send(mail), {} as never))
      .catch((thrown) => thrown);
    outcomes.push([name, (error as EmailError).code, email.sent.length, clock.monotonic()]);
  }
  expect(outcomes).toEqual([
    ["temporary-refusal", "EENVELOPE", 0, 0],
    ["connection-refused", "ESOCKET", 0, 0],
    ["dropped", "ECONNECTION", 1, 0],
    ["timeout", "ETIMEDOUT", 1, 600_000],
  ]);
});

test("its faults are described for a report", ({ email }) => {
  expect(portOf(email)!.traits.faults!({} as never).map(({ description }) => description))
    .toMatchInlineSnapshot(`
    [
      "the server refused the mail for now (451)",
      "the connection was refused",
      "the connection dropped after the server had taken the mail",
      "the server was silent until nodemailer gave up, after 10 minutes",
    ]
  `);
});

test("its failures have nodemailer's messages and fields", () => {
  const shapes = Object.entries(emailErrors).map(([name, make]) => [
    name,
    { ...make(), message: make().message },
  ]);
  expect(Object.fromEntries(shapes)).toMatchInlineSnapshot(`
    {
      "connectionClosed": {
        "code": "ECONNECTION",
        "command": "CONN",
        "message": "Connection closed unexpectedly",
      },
      "connectionRefused": {
        "address": "127.0.0.1",
        "code": "ESOCKET",
        "command": "CONN",
        "errno": -111,
        "message": "connect ECONNREFUSED 127.0.0.1:25",
        "originalCode": "ECONNREFUSED",
        "port": 25,
        "syscall": "connect",
      },
      "contentRefused": {
        "code": "EMESSAGE",
        "command": "DATA",
        "message": "Message failed: 554 Message refused",
        "permanent": true,
        "response": "554 Message refused",
        "responseCode": 554,
      },
      "loginRefused": {
        "code": "EAUTH",
        "command": "AUTH PLAIN",
        "message": "Invalid login: 535 Authentication failed",
        "permanent": true,
        "response": "535 Authentication failed",
        "responseCode": 535,
      },
      "temporarilyRefused": {
        "code": "EENVELOPE",
        "command": "MAIL FROM",
        "message": "Mail command failed: 451 Try again later",
        "permanent": false,
        "response": "451 Try again later",
        "responseCode": 451,
      },
      "timedOut": {
        "code": "ETIMEDOUT",
        "command": "CONN",
        "message": "Timeout",
        "timeoutType": "SOCKET_TIMEOUT",
      },
    }
  `);
});

test("a mail goes out on a later turn, so a missing await shows", async ({ email }) => {
  const sending = email.send(mail);
  expect(email.sent).toEqual([]);
  await sending;
});

test.for([
  [400, false],
  [500, true],
  [599, true],
] as const)("a refusal with the code %i is permanent: %s", async ([code, permanent], { email }) => {
  email.refuse(mail.to, code);
  await expect(email.send(mail)).rejects.toMatchObject({ responseCode: code, permanent });
});

test("a temporary refusal is reported over a 500 that came before it", async ({ email }) => {
  email.refuse("a@example.com", 500);
  email.refuse("b@example.com", 450);
  await expect(email.send({ to: "a@example.com, b@example.com" })).rejects.toMatchObject({
    responseCode: 450,
  });
});

test("with no valid recipient, the server never sees a bad sender", async ({ email }) => {
  await expect(email.send({ from: { name: "", address: "root" }, to: "bad" })).rejects.toThrow(
    "Can't send mail - none of the recipients is a valid address",
  );
});

test("every kind of line break in a subject becomes a space", async ({ email }) => {
  await email.send({ ...mail, subject: "a\r\nb\rc\nd" });
  expect(email.sent[0]?.subject).toBe("a b c d");
});

test.for([
  { to: "ada@example.com,bad" },
  { to: "bad, ada@example.com" },
  { to: "ada@example.com", cc: "bad" },
  { to: "ada@example.com", bcc: "bad" },
  { to: "ada@example.com", headers: { Cc: "bad" } },
])("a malformed address beside a good one is rejected: %j", async (message, { email }) => {
  expect(await email.send(message)).toMatchObject({ accepted: [mail.to], rejected: ["bad"] });
});

test("each mail's sender is its own, even when the object or the text is the last mail's", async ({
  email,
}) => {
  const senderOf = async (fields: object) => (await email.send({ to: mail.to, ...fields })).envelope.from;
  const from = { name: "App", address: "first@example.com" };
  expect(await senderOf({ from })).toBe("first@example.com");
  from.address = "second@example.com";
  expect(await senderOf({ from })).toBe("second@example.com");
  expect(await senderOf({ from: "a@example.com" })).toBe("a@example.com");
  expect(await senderOf({ from: "b@example.com" })).toBe("b@example.com");
});

test("the timeline shows a scripted result that has no lists", async ({ email, journal }) => {
  journal.on(email.send).resolves({ accepted: [mail.to] } as never);
  await email.send({ to: mail.to });
  expect(journal.timeline()).toContain("→ 1 accepted");
});
