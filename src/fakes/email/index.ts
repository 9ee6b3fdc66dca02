import {
  type Engine,
  failsAfter,
  failsBefore,
  type Fault,
  type PortTraits,
  type Seeded,
  show,
  snapshot,
} from "../../engine/index.js";
import type { Email, EmailMessage, EmailResult, Envelope } from "../../ports/email.js";
import { checkMessage } from "../../port-logic/email.js";
import { emailErrors } from "./errors.js";
import { addressingOf, negotiate } from "./smtp.js";

/** nodemailer's default `socketTimeout`. Because of it, a send never goes unanswered for ever. */
const SOCKET_TIMEOUT_MS = 600_000;

/** A mail that the server took: the message as it was given, and what became of it. */
export interface SentEmail extends EmailMessage {
  readonly messageId: string;
  readonly envelope: Envelope;
  /** The bare addresses that it was delivered to. */
  readonly accepted: readonly string[];
  /** When, in epoch milliseconds. */
  readonly time: number;
}

/** An SMTP server in memory. */
export interface FakeEmail extends Email {
  /** The mails that reached at least one recipient, in order. Failed attempts are in the journal. */
  readonly sent: readonly SentEmail[];
  /** Makes the server refuse this recipient from now on: for good with a 5xx code, or for now with a 4xx. */
  refuse(address: string, code?: number): void;
}

function faults(engine: Engine, method: string): Fault[] {
  const refused = failsBefore(
    "connection-refused",
    "the connection was refused",
    emailErrors.connectionRefused,
  );
  const timeout: Fault = {
    name: "timeout",
    description: "the server was silent until nodemailer gave up, after 10 minutes",
    async strike() {
      await engine.time.sleep(`email.${method}'s socket timeout`, SOCKET_TIMEOUT_MS);
      throw emailErrors.timedOut();
    },
  };
  if (method === "verify")
    return [
      refused,
      failsBefore("login-refused", "the login was refused (535)", emailErrors.loginRefused),
      timeout,
    ];
  return [
    failsBefore(
      "temporary-refusal",
      "the server refused the mail for now (451)",
      emailErrors.temporarilyRefused,
    ),
    refused,
    failsAfter(
      "dropped",
      "the connection dropped after the server had taken the mail",
      emailErrors.connectionClosed,
    ),
    timeout,
  ];
}

function traits(engine: Engine): PortTraits {
  return {
    callLimit: 250_000,
    faults: ({ method }) => faults(engine, method),
    // Bodies are left out: they are long, and often hold a reset link or a code.
    showArgs({ method, args: [message] }) {
      if (method === "verify") return "";
      const { to, cc, bcc, subject } = (message ?? {}) as EmailMessage;
      return show({ to, cc, bcc, subject }, engine.redactor);
    },
    showValue(value, { method }) {
      if (method === "verify") return undefined;
      const { accepted, rejected } = (value ?? {}) as Partial<EmailResult>;
      return `${accepted?.length} accepted${rejected?.length ? `, ${rejected.length} rejected` : ""}`;
    },
  };
}

type Delivered = Pick<EmailResult, "messageId" | "envelope" | "accepted">;

export function createFakeEmail(engine: Engine): FakeEmail {
  const sent: SentEmail[] = [];
  const refusals = new Map<string, string>();
  let ids: Seeded | undefined;

  function newMessageId(from: string): string {
    const random = (ids ??= engine.seeded("email"));
    const hex = (): string => (random.uint32() >>> 16).toString(16).padStart(4, "0");
    const id = `${hex()}${hex()}-${hex()}-${hex()}-${hex()}-${hex()}${hex()}${hex()}`;
    return `<${id}@${from.slice(from.lastIndexOf("@") + 1) || "localhost"}>`;
  }

  function record(message: EmailMessage, { messageId, envelope, accepted }: Delivered): void {
    sent.push(
      Object.assign(message, message.subject && { subject: message.subject.replace(/\r\n?|\n/g, " ") }, {
        messageId,
        envelope: { from: envelope.from, to: [...envelope.to] },
        accepted: [...accepted],
        time: engine.time.now,
      }),
    );
  }

  /** A send that a script answers counts as delivered, with as much of a result as the script gave. */
  const onAnswer: PortTraits["onAnswer"] = (call) => (result) => {
    if (call.method !== "send") return;
    const message = { ...snapshot(call.args[0] as EmailMessage) };
    const { from, to } = addressingOf(message);
    const {
      messageId = message.messageId || newMessageId(from),
      envelope = { from, to },
      accepted = envelope.to,
    } = (result ?? {}) as Partial<Delivered>;
    record(message, { messageId, envelope, accepted });
  };

  function send(given: EmailMessage): EmailResult {
    try {
      checkMessage(given);
    } catch (error) {
      engine.problems.report("unsupported", (error as Error).message);
      throw error;
    }
    const message = snapshot(given);
    const addressing = addressingOf(message);
    const { envelope, accepted, rejected } = negotiate(addressing, (recipient) =>
      refusals.get(recipient.toLowerCase()),
    );
    const messageId = message.messageId || addressing.messageId || newMessageId(envelope.from);
    record(message, { messageId, envelope, accepted });
    return { messageId, envelope, accepted, rejected, response: "250 OK: message queued" };
  }

  const effects: Email = { send: async (message) => send(message), verify: async () => true };
  return engine.fake(
    "email",
    effects,
    () => "deferred",
    { ...traits(engine), onAnswer },
    {
      sent,
      refuse(address: string, code = 550): void {
        const recipients = addressingOf({ to: address }).to;
        if (recipients.length === 0)
          throw new TypeError(`email.refuse takes an address, and was given ${JSON.stringify(address)}.`);
        if (!Number.isInteger(code) || code < 400 || code > 599) {
          throw new RangeError(`email.refuse takes an SMTP code from 400 to 599, and was given ${code}.`);
        }
        for (const recipient of recipients)
          refusals.set(recipient.toLowerCase(), `${code} Recipient refused`);
      },
    },
  );
}
