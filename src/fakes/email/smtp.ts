import type MimeNode from "nodemailer/lib/mime-node";
import type { EmailMessage, Envelope } from "../../ports/email.js";
import { lazy } from "../load.js";
import { type EmailError, emailError } from "./errors.js";

const loadMimeNode = lazy<typeof MimeNode>("nodemailer/lib/mime-node");

type Field = "from" | "replyTo" | "to" | "cc" | "bcc";

/** The message's own headers and these of its fields, for nodemailer's own code to read. */
function headersOf(message: EmailMessage, fields: readonly Field[]): MimeNode {
  const node = new (loadMimeNode())(false, { baseBoundary: "unused" });
  if (message.headers) node.addHeader(message.headers as Record<string, string | string[]>);
  for (const field of fields) {
    if (message[field]) node.setHeader(field === "replyTo" ? "Reply-To" : field, message[field] as string);
  }
  return node;
}

/** The id that a message brings, in its field or among its headers. */
export function givenId(message: EmailMessage): string | undefined {
  return (
    message.messageId ||
    (message.headers && (headersOf(message, []).getHeader("Message-ID") as string | undefined))
  );
}

/** The bare addresses that a message goes to, and what it names that is no address. */
export function recipientsOf(message: EmailMessage): { to: string[]; malformed: string[] } {
  const node = headersOf(message, ["to", "cc", "bcc"]);
  const { to } = node.getEnvelope();
  // Each question parses every address again, and a lone entry that gave an address cannot be malformed too.
  const isLone =
    typeof message.to === "string" &&
    /^[^\s,;]+$/.test(message.to) &&
    !(message.cc || message.bcc || message.headers);
  return { to, malformed: isLone && to.length > 0 ? [] : node.getRefusedAddresses().to };
}

/** Most mail comes from one sender, and reading an address is most of the cost of a send. */
let lastSender: { readonly given: string; readonly address: string } | undefined;

/** The bare address that a message comes from, or "" for none. */
function senderOf(message: EmailMessage): string {
  const given =
    typeof message.from === "string" && !message.headers && !message.replyTo ? message.from : undefined;
  if (lastSender && lastSender.given === given) return lastSender.address;
  const node = headersOf(message, ["from", "replyTo"]);
  const malformed = node.getRefusedAddresses().from;
  if (malformed) throw emailError(`Invalid sender ${JSON.stringify(malformed)}`, "EENVELOPE", "API");
  const address = node.getEnvelope().from || "";
  if (given) lastSender = { given, address };
  return address;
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
export function negotiate(
  message: EmailMessage,
  replyTo: (recipient: string) => string | undefined,
): Delivery {
  const from = senderOf(message);
  const { to, malformed } = recipientsOf(message);
  if (to.length + malformed.length === 0) throw emailError("No recipients defined", "EENVELOPE", "API");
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
  const rejectedErrors = [...refusals, ...malformed.map((recipient) => refusal(recipient, undefined))];
  const rejected = rejectedErrors.map(({ recipient }) => recipient!);
  if (accepted.length > 0) return { envelope: { from, to }, accepted, rejected };

  // If any refusal is temporary, the send is worth retrying, so that is the one reported.
  const deciding = refusals.find(({ responseCode }) => responseCode! < 500) ?? refusals.at(-1);
  const error = deciding
    ? emailError("Can't send mail - all recipients were rejected", "EENVELOPE", "RCPT TO", deciding.response)
    : emailError("Can't send mail - none of the recipients is a valid address", "EENVELOPE", "API");
  throw Object.assign(error, { rejected, rejectedErrors });
}
