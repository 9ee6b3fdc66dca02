import type { EmailMessage, Envelope } from "../../ports/email.js";
import { type Addressing, type Nodemailer, readAddresses } from "../../port-logic/addresses.js";
import { lazy } from "../load.js";
import { type EmailError, emailError } from "./errors.js";

const loadMimeNode = lazy<Nodemailer["MimeNode"]>("nodemailer/lib/mime-node");
const loadParser = lazy<Nodemailer["addressparser"]>("nodemailer/lib/addressparser");
const load = (): Nodemailer => ({ MimeNode: loadMimeNode(), addressparser: loadParser() });

export const addressingOf = (message: EmailMessage): Addressing => readAddresses(message, load);

/** Whether a server would take this as a mailbox: nodemailer lets a name with no domain through, and older versions more. */
const isMailbox = (address: string): boolean => /.@[^@.]+(?:\.[^@.]+)*$/.test(address);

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
  { from, to, malformed, badSender }: Addressing,
  replyTo: (recipient: string) => string | undefined,
): Delivery {
  if (badSender) throw emailError(`Invalid sender ${JSON.stringify(badSender)}`, "EENVELOPE", "API");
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
