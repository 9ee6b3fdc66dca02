import type addressparser from "nodemailer/lib/addressparser";
import type MimeNode from "nodemailer/lib/mime-node";
import type { Address, EmailMessage } from "../ports/email.js";

/** The parts of nodemailer that read addresses. */
export interface Nodemailer {
  readonly MimeNode: typeof MimeNode;
  readonly addressparser: typeof addressparser;
}

/** Whom a message is from and for, as bare addresses. */
export interface Addressing {
  /** Empty for none. */
  readonly from: string;
  readonly to: string[];
  /** The recipients that name no mailbox. */
  readonly malformed: string[];
  /** A sender that names no mailbox, if this version of nodemailer refuses one. */
  readonly badSender?: string | false;
  /** The id that the message brings among its headers. */
  readonly messageId?: string | undefined;
}

const WORD = "[a-z\\d]+";
const MAILBOX = `${WORD}(?:[._+-]${WORD})*@(?:${WORD}[.-])*${WORD}\\.[a-z]+`;
/** `ada@example.com` and `Ada Lovelace <ada@example.com>`, to which no rule of nodemailer's applies. */
const PLAIN = new RegExp(`^(?:(${MAILBOX})|(?:[A-Za-z]+ )+<(${MAILBOX})>)$`);
const LONGEST_PLAIN = 200;

const entriesOf = (...fields: EmailMessage["to"][]): Address[] => fields.flatMap((field) => field ?? []);

function plainMailbox(entry: Address): string | undefined {
  const match = typeof entry === "string" && entry.length <= LONGEST_PLAIN ? PLAIN.exec(entry) : null;
  return match?.[1] ?? match?.[2];
}

/** Undefined unless there is nothing to decide: one plain sender, and plain recipients that all differ. */
function readPlain({ from, to, cc, bcc, headers }: EmailMessage): Addressing | undefined {
  const sender = from && !headers && plainMailbox(from);
  if (!sender) return undefined;
  const recipients = entriesOf(to, cc, bcc).map(plainMailbox);
  const distinct = new Set(recipients);
  if (distinct.has(undefined) || distinct.size < recipients.length) return undefined;
  return { from: sender, to: recipients as string[], malformed: [] };
}

/** The recipients that older versions of nodemailer drop without a word. */
function droppedBy({ addressparser }: Nodemailer, { to, cc, bcc }: EmailMessage): string[] {
  return entriesOf(to, cc, bcc)
    .flatMap((entry) => (typeof entry === "string" ? addressparser(entry, { flatten: true }) : [entry]))
    .flatMap((entry) => (entry?.address || !entry?.name ? [] : entry.name));
}

/** Reads a message's addresses with nodemailer's own code. `load` is called only if they need it. */
export function readAddresses(message: EmailMessage, load: () => Nodemailer): Addressing {
  const plain = readPlain(message);
  if (plain) return plain;
  const nodemailer = load();
  const node = new nodemailer.MimeNode(false, { baseBoundary: "unused" });
  if (message.headers) node.addHeader(message.headers as Record<string, string | string[]>);
  const { from, sender, to, cc, bcc, replyTo } = message;
  for (const [name, value] of Object.entries({ from, sender, to, cc, bcc, "reply-to": replyTo })) {
    if (value) node.setHeader(name, value as string);
  }
  const envelope = node.getEnvelope();
  const refused = node.getRefusedAddresses?.();
  return {
    from: envelope.from || "",
    to: envelope.to,
    malformed: refused?.to ?? droppedBy(nodemailer, message),
    badSender: refused?.from,
    messageId: node.getHeader("Message-ID") as string | undefined,
  };
}
