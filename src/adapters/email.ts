import addressparser from "nodemailer/lib/addressparser/index.js";
import MimeNode from "nodemailer/lib/mime-node/index.js";
import { isRecord } from "../options/index.js";
import type { Email, EmailMessage, EmailResult } from "../ports/email.js";
import { type Addressing, readAddresses } from "../port-logic/addresses.js";
import { checkMessage } from "../port-logic/email.js";
import { offBridge } from "../port-logic/off-bridge.js";
import { isBytes } from "../port-logic/realms.js";

/** What nodemailer's `createTransport` gives, whatever its version and transport, or your own call to a provider. */
export interface Transporter {
  /** Rejects if the mail was not taken. It may give any part of an `EmailResult`, and the rest is filled in. */
  sendMail(message: object): Promise<unknown>;
  /** Rejects if mail cannot be sent. */
  verify?(): Promise<unknown> | boolean;
}

/** Only SMTP gives all of these. A provider's transport gives some, or its own objects under the same names. */
interface Info {
  readonly messageId?: unknown;
  readonly envelope?: { readonly from?: string | false; readonly to?: string[] };
  readonly rejected?: unknown;
  readonly response?: unknown;
  /** SendGrid's transport gives the HTTP response. */
  readonly 0?: { readonly headers?: Record<string, string> };
}

/** A copy of plain data, because a transport reads a message later, when the caller may have reused its parts. */
function copy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  if (isBytes(value)) return Buffer.from(value) as T;
  if (value instanceof Date) return new Date(value) as T;
  const isPlain = isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain ? copyFields(value) : value;
}

function copyFields<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, copy(field)])) as T;
}

/** The addresses in a transport's list of recipients, under the names that nodemailer, Mandrill and Postmark use. */
function addressesIn(list: unknown): string[] {
  return (Array.isArray(list) ? list : []).flatMap((entry) =>
    typeof entry === "string" ? entry : (entry?.address ?? entry?.email ?? entry?.To ?? []),
  );
}

function resultOf(info: Info, message: EmailMessage, addressing: Addressing): EmailResult {
  const to = info.envelope?.to ?? addressing.to;
  const reported = addressesIn(info.rejected);
  const refused = new Set(reported);
  const id = info.messageId ?? info[0]?.headers?.["x-message-id"] ?? message.messageId;
  return {
    messageId: String(id ?? addressing.messageId ?? ""),
    envelope: { from: (info.envelope ?? addressing).from || "", to },
    accepted: to.filter((address) => !refused.has(address)),
    rejected: [...reported, ...addressing.malformed.filter((entry) => !refused.has(entry))],
    response: typeof info.response === "string" ? info.response : "",
  };
}

/** Sends mail through a nodemailer transporter, or any object with a `sendMail`. */
export function createNodemailerEmail(transporter: Transporter): Email {
  if (typeof transporter?.sendMail !== "function") {
    throw new TypeError(
      "createNodemailerEmail takes a transporter, as in createNodemailerEmail(createTransport(url)).",
    );
  }
  return {
    async send(given): Promise<EmailResult> {
      checkMessage(given);
      const message = copyFields(given);
      const addressing = readAddresses(message, () => ({ MimeNode, addressparser }));
      const info = await offBridge(() => transporter.sendMail(message));
      return resultOf(info ?? {}, message, addressing);
    },
    verify: async () => (await offBridge(() => transporter.verify?.() ?? false)) !== false,
  };
}
