import { entry, type Fields, matches, methodOf, stated } from "../engine/index.js";
import { addressingOf } from "../fakes/email/smtp.js";
import type { FakeEmail, SentEmail } from "../fakes/index.js";
import type { EmailMessage } from "../ports/email.js";
import { MESSAGE_FIELDS } from "../port-logic/email.js";
import { each, type FieldRule } from "../options/index.js";
import { A_NUMBER, aList, aText, STATE_PART } from "./expectation.js";
import { checkRecords, type RecordKind } from "./records.js";
import { engineBehind, type Verdict } from "./verdict.js";

/** A mail as it was given to `send`. Its `messageId`, `envelope`, `accepted` and `time` may be stated too. */
export type ExpectedMail = Partial<SentEmail>;

/** The fields of a message, and those of a transport's own that some mail has. */
function fieldsOf(sent: readonly SentEmail[]): Record<string, FieldRule> {
  return {
    ...each([...MESSAGE_FIELDS, "envelope", ...sent.flatMap(Object.keys)], NO_REGEXP),
    subject: aText("a string with no line break", (subject) => !/[\r\n]/.test(subject)),
    messageId: aText(),
    accepted: aList(aText()),
    time: A_NUMBER,
  };
}

const NO_REGEXP: FieldRule = [
  "as it was given to `send`. For a RegExp, use expect.stringMatching()",
  (value) => !(value instanceof RegExp),
];

const bare = (messageId: string): string => messageId.replace(/^<|>$/g, "");

/** The message ids that the code chose, as it wrote them, by their bare form. */
function chosenIds(email: FakeEmail): Map<string, string> {
  const ids = new Map<string, string>();
  for (const { args } of methodOf(email.send)!.calls) {
    const id = (args[0] as EmailMessage | undefined)?.messageId;
    if (typeof id === "string") ids.set(bare(id), id);
  }
  return ids;
}

/** An address is still in its field when it has a name, or is one of several. */
function respelt(mail: SentEmail, expected: unknown): Fields {
  const fields: Fields = {};
  for (const name of ["from", "to", "cc", "bcc", "replyTo"] as const) {
    const wanted = stated(expected)[name];
    if (!mail[name] || wanted === undefined) continue;
    const { to: all } = addressingOf({ to: mail[name] });
    const forms = [all, ...all, ...all.map((address) => [address])];
    if (!matches(wanted, mail[name]))
      fields[name] = forms.find((form) => matches(wanted, form)) ?? mail[name];
  }
  return fields;
}

export function checkSent(subject: unknown, expected: unknown, isNot = false): Verdict {
  const engine = engineBehind(subject, "toHaveSent", "email");
  const email = subject as FakeEmail;
  const chosen = chosenIds(email);
  const kind: RecordKind<SentEmail> = {
    matcher: "toHaveSent",
    what: "The mails sent",
    example: "[{ from, to, subject, text }]",
    fields: fieldsOf(email.sent),
    objection: ({ to, cc, bcc, envelope }) =>
      (to ?? cc ?? bcc ?? envelope) === undefined ? `it has no recipient. ${STATE_PART}` : undefined,
    respelt,
    inFull({ messageId, envelope, accepted, time, ...given }) {
      const id = chosen.get(bare(messageId));
      return entry({ ...given, ...(id && { messageId: id }) }, { messageId, envelope, accepted, time });
    },
  };
  return checkRecords(kind, engine, email.sent, expected, isNot);
}
