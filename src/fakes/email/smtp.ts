import type MimeNode from "nodemailer/lib/mime-node";
import type { EmailMessage, Envelope } from "../../ports/email.js";
import { lazy } from "../load.js";
import { type EmailError, emailError } from "./errors.js";

const loadMimeNode = lazy<typeof MimeNode>("nodemailer/lib/mime-node");

const HEADERS = {
  from: "From",
  to: "To",
  cc: "Cc",
  bcc: "Bcc",
  replyTo: "Reply-To",
  messageId: "Message-ID",
} as const;

/** The message's headers that decide its envelope, read by nodemailer's own code. */
export function headersOf(message: EmailMessage): MimeNode {
  const node = new (loadMimeNode())(false, { baseBoundary: "unused" });
  if (message.headers) node.addHeader(message.headers as Record<string, string | string[]>);
  for (const field in HEADERS) {
    const value = message[field as keyof typeof HEADERS];
    if (value) node.setHeader(HEADERS[field as keyof typeof HEADERS], value as string);
  }
  return node;
}

/** Whether a server would take this as a mailbox: nodemailer lets a name with no domain through. */
const isMailbox = (address: string): boolean => address.includes("@");

function refusal(recipient: string, response: string | undefined): EmailError {
  const error = response
    ? emailError("Recipient command failed", "EENVELOPE", "RCPT TO", response)
    : emailError(`Invalid recipient ${JSON.stringify(recipient)}`, "EENVELOPE", "API");
  return Object.assign(error, { recipient });
}

export interface Delivery {
  readonly envelope: Envelope;
  readonly accepted: string[];
  readonly rejected: string[];
}

/** Plays the envelope's part of an SMTP session. `replyTo` gives the server's refusal of a recipient, if any. */
export function negotiate(headers: MimeNode, replyTo: (recipient: string) => string | undefined): Delivery {
  const { from, to } = headers.getEnvelope();
  const malformed = headers.getRefusedAddresses();
  if (malformed.from)
    throw emailError(`Invalid sender ${JSON.stringify(malformed.from)}`, "EENVELOPE", "API");
  if (to.length + malformed.to.length === 0) throw emailError("No recipients defined", "EENVELOPE", "API");
  if (from && to.length > 0 && !isMailbox(from)) {
    throw emailError("Mail command failed", "EENVELOPE", "MAIL FROM", "501 Error: Bad sender address syntax");
  }

  const accepted: string[] = [];
  const refusals: EmailError[] = [];
  for (const recipient of to) {
    const response = isMailbox(recipient) ? replyTo(recipient) : "501 Error: Bad recipient address syntax";
    if (response) refusals.push(refusal(recipient, response));
    else accepted.push(recipient);
  }
  const rejectedErrors = [...refusals, ...malformed.to.map((recipient) => refusal(recipient, undefined))];
  const rejected = rejectedErrors.map(({ recipient }) => recipient!);
  if (accepted.length > 0) return { envelope: { from: from || "", to }, accepted, rejected };

  // If any refusal is temporary, the send is worth retrying, so that is the one reported.
  const deciding = refusals.find(({ responseCode }) => responseCode! < 500) ?? refusals.at(-1);
  const error = deciding
    ? emailError("Can't send mail - all recipients were rejected", "EENVELOPE", "RCPT TO", deciding.response)
    : emailError("Can't send mail - none of the recipients is a valid address", "EENVELOPE", "API");
  throw Object.assign(error, { rejected, rejectedErrors });
}
