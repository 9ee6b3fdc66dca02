import assert from "node:assert/strict";
import { z } from "zod";
import type { Email, EmailMessage, EmailResult } from "../ports/email.js";
import { type Contract, defineContract } from "./contract.js";

/** The whole of what `send` resolves with. */
export const emailResultSchema: z.ZodType<EmailResult> = z.strictObject({
  messageId: z.string().min(1),
  envelope: z.strictObject({ from: z.string(), to: z.array(z.string()) }),
  accepted: z.array(z.string()).min(1),
  rejected: z.array(z.string()),
  response: z.string(),
});

const errorFields = {
  code: z.string().regex(/^E[A-Z]+$/),
  command: z.string(),
  response: z.string().optional(),
  responseCode: z.int().min(400).max(599).optional(),
  permanent: z.boolean().optional(),
};

/** The whole of an SMTP failure's own fields: parse `{ ...error }`. */
export const emailErrorSchema: z.ZodType = z.strictObject({
  ...errorFields,
  rejected: z.array(z.string()).optional(),
  rejectedErrors: z.array(z.strictObject({ ...errorFields, recipient: z.string() })).optional(),
});

/** An email port and the server behind it. The fake is one as it stands. */
export interface EmailSubject extends Email {
  /** Makes the server refuse a recipient. */
  refuse(address: string, code: number): void;
  /** The mails that the server has taken. */
  readonly sent: readonly {
    readonly accepted: readonly string[];
    readonly subject?: string | undefined;
    readonly inReplyTo?: string | undefined;
  }[];
}

const from = "app@example.com";
const [ada, bob, cy] = ["ada@example.com", "bob@example.com", "cy@example.com"] as const;

async function deliver(email: Email, message: EmailMessage): Promise<EmailResult> {
  return emailResultSchema.parse(await email.send(message));
}

async function assertRefused(email: EmailSubject, message: EmailMessage, expected: object): Promise<void> {
  const sending = email.send(message);
  await assert.rejects(sending, { name: "Error", code: "EENVELOPE", ...expected });
  emailErrorSchema.parse({ ...((await sending.catch((error: unknown) => error)) as object) });
  assert.deepEqual(email.sent, []);
}

const deliveries = (email: EmailSubject): unknown => email.sent.map(({ accepted }) => accepted);

/** What every email port does, over SMTP or a provider's API. */
export const emailContract: Contract<EmailSubject> = defineContract<EmailSubject>({
  "a mail is delivered once, with a complete result": async (email) => {
    const { envelope, accepted, rejected } = await deliver(email, {
      from,
      to: ada,
      subject: "Hi",
      text: "Hello",
    });
    assert.deepEqual([envelope, accepted, rejected], [{ from, to: [ada] }, [ada], []]);
    assert.deepEqual([deliveries(email), email.sent[0]?.subject], [[[ada]], "Hi"]);
  },

  "the envelope holds to, cc and bcc once each, as bare addresses with plain domains": async (email) => {
    const { envelope } = await deliver(email, {
      from: { name: "The App", address: "App@EXAMPLE.com" },
      to: `"Lovelace, Ada" <${ada}>, ${bob}`,
      cc: [{ name: "Ada", address: "ada@Example.COM" }],
      bcc: ["cy@bücher.example"],
      replyTo: "help@example.com",
    });
    assert.deepEqual(envelope, { from: "App@example.com", to: [ada, bob, "cy@xn--bcher-kva.example"] });
  },

  "a reply has an id of its own, and names the mail that it answers": async (email) => {
    const first = await deliver(email, { from, to: ada });
    const inReplyTo = "<question@example.com>";
    const reply = await deliver(email, { from, to: ada, inReplyTo, references: [inReplyTo] });
    assert.notEqual(reply.messageId, first.messageId);
    assert.equal(email.sent[1]?.inReplyTo, inReplyTo);
  },

  "a message is read at the call, so the caller may reuse its parts": async (email) => {
    const [list, entry] = [[ada as string], { name: "Bob", address: bob as string }];
    const sending = deliver(email, { from, to: list, bcc: entry });
    list[0] = entry.address = cy;
    assert.deepEqual([(await sending).accepted, deliveries(email)], [[ada, bob], [[ada, bob]]]);
  },

  "a mail that nobody takes is a failure": async (email) => {
    email.refuse(ada, 550);
    await assert.rejects(email.send({ from, to: ada }));
    await assert.rejects(email.send({ from, to: [] }));
    assert.deepEqual(email.sent, []);
  },

  "verify sends nothing": async (email) => {
    assert.equal(typeof (await email.verify()), "boolean");
    assert.deepEqual(email.sent, []);
  },

  "send works detached": async ({ send }) => {
    assert.deepEqual((await send({ from, to: ada })).accepted, [ada]);
  },
});

/** What an email port does over SMTP, besides `emailContract`. */
export const smtpContract: Contract<EmailSubject> = defineContract<EmailSubject>({
  "the result has the server's reply, and an id at the sender's domain": async (email) => {
    const { messageId, response } = await deliver(email, { from, to: ada });
    assert.match(messageId, /^<[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}@example\.com>$/);
    assert.match(response, /^250 /);
  },

  "a recipient is all that a mail needs": async (email) => {
    const { envelope, messageId } = await deliver(email, { bcc: ada });
    assert.deepEqual(envelope, { from: "", to: [ada] });
    assert.match(messageId, /@localhost>$/);
  },

  "each mail has its own id, unless it is given one": async (email) => {
    const id = async (messageId?: string): Promise<string> =>
      (await deliver(email, { from, to: ada, messageId })).messageId;
    assert.notEqual(await id(), await id());
    assert.equal(await id("<mine@example.com>"), "<mine@example.com>");
  },

  "a line break in a subject is a space, and adds no recipient": async (email) => {
    await deliver(email, { from, to: ada, subject: `Hi\r\nBcc: ${bob}` });
    assert.equal(email.sent[0]?.subject, `Hi Bcc: ${bob}`);
    assert.deepEqual(deliveries(email), [[ada]]);
  },

  "when some recipients are refused or malformed, the send resolves and lists them": async (email) => {
    email.refuse(bob, 550);
    const { accepted, rejected, envelope } = await deliver(email, { from, to: [ada, "nobody", bob, cy] });
    assert.deepEqual(
      [accepted, rejected, envelope.to],
      [
        [ada, cy],
        [bob, "nobody"],
        [ada, bob, cy],
      ],
    );
    assert.deepEqual(deliveries(email), [[ada, cy]]);
  },

  "when all recipients are refused, the send rejects with the server's code": async (email) => {
    email.refuse(ada, 550);
    await assertRefused(
      email,
      { from, to: ada },
      {
        message: /^Can't send mail - all recipients were rejected: 550 /,
        command: "RCPT TO",
        responseCode: 550,
        rejected: [ada],
      },
    );
  },

  "one temporary refusal makes the whole failure temporary": async (email) => {
    email.refuse(ada, 451);
    email.refuse(bob, 550);
    await assertRefused(
      email,
      { from, to: [ada, bob] },
      { responseCode: 451, permanent: false, rejected: [ada, bob] },
    );
  },

  "a mail with no recipient is refused": (email) =>
    assertRefused(email, { from, to: [] }, { message: "No recipients defined", command: "API" }),

  "a mail with only malformed recipients is refused": (email) =>
    assertRefused(email, { from, to: "ada@" }, { command: "API", rejected: ["ada@"] }),

  "a malformed sender is refused": (email) =>
    assertRefused(
      email,
      { from: "The App", to: ada },
      { message: 'Invalid sender "The App"', command: "API" },
    ),

  "verify gives true for a server that answers": async ({ verify }) => assert.equal(await verify(), true),
});
