/** What stands in for a secret. */
export const MASK = "***";

const SECRET_NAME =
  "pass(?:word|wd|phrase)|secret|token|authorization|api[-_ ]?key|access[-_]?key|private[-_]?key|cookie|credential|signature|session[-_]?id|card[-_]?number|webhook[-_]?ur[li]";
const SECRET_WORD = "pass|pwd|auth|jwt|otp|pin|cvc|cvv|sig|dsn";
const NAME = new RegExp(`${SECRET_NAME}|(?:^|[-_.])(?:${SECRET_WORD})$|[-_]key$|_webhook$`, "i");
/** The end of a secret's name, in a text. */
const LABEL = String.raw`(?:(?:${SECRET_NAME})[\w-]{0,30}|(?<![a-z\d])(?:${SECRET_WORD})|[-_]key|_webhook)`;
const SECRET_NUMBER = "card[-_]?number|otp|pin|cvc|cvv";

/** Each pattern's first group is kept, and the rest of its match is masked. */
const BY_LOOK = [
  /(\/\/[^\s/:@"']{0,200}:)[^\s/"']{1,500}(?=@)/g,
  /(:\/\/)[\w-]{20,500}(?=@)/g,
  /\b(Bearer |Basic (?=[a-zA-Z][a-z]{0,40}[\dA-Z=]))[\w.~+/=-]{6,}/g,
  /(\/\/(?:hooks\.slack\.\w{2,9}\/services|discord(?:app)?\.com\/api\/webhooks)\/)[\w/-]+/g,
  /()\b(?:[sr]k[-_](?=[\w-]{0,40}\d|live|test)[\w-]{8,}|gh[pousr]_\w{16,}|xox[abprs]-[\w-]{8,}|AKIA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w.-]{8,})/g,
];

/** The same, for a value that follows a secret's name. Few texts hold such a name, so one test spares them all. */
const BY_NAME = [
  // In quotes, as JSON, JSON inside a string, a .env file or console.log has it.
  new RegExp(
    String.raw`(${LABEL}(?:\\?["'])? {0,20}[=:] {0,20}(\\?["'\x60]))(?:(?!\2)(?:\\.|.)){1,100000}`,
    "gi",
  ),
  new RegExp(String.raw`(${LABEL}=|\bkey=)[^\s&"'\x60\\;,)]+`, "gi"),
  // A line of an INI file.
  new RegExp(
    String.raw`^([ \t]{0,20}(?:export )?[\w.-]{0,60}${LABEL} {0,20}= {0,20})[^\s"'\x60=]+(?=\r?$)`,
    "gim",
  ),
  new RegExp(String.raw`((?<![a-z\d])(?:${SECRET_NUMBER})\\?["']?: ?)\d+`, "gi"),
  // A field of a multipart form.
  new RegExp(
    String.raw`(\bname="[\w.-]{0,60}${LABEL}".{0,300}(?:\r\n.{1,300}){0,3}\r\n\r\n)(?!\r\n--)[^]+?(?=\r\n--|$)`,
    "gi",
  ),
  // As a header or a log line has it. A word that a sentence might go on with is left alone.
  /\b((?:password|secret|api[-_]?key|token): )(?=[^\s"']{0,40}\d)[^\s"',;]{6,}/gi,
];
const HAS_NAME = new RegExp(`${LABEL}|key`, "i");
const ALL = [...BY_LOOK, ...BY_NAME];

/** A value shorter than this would be found inside ordinary words. */
const SHORTEST_SECRET = 6;

/** Whether a field, header, parameter or variable with this name holds a secret. */
export function isSecretName(name: string): boolean {
  // In lower case the word alone is more often an event, or what handles one.
  return NAME.test(name) || name === "WEBHOOK";
}

/** Whether a number with this name is a secret too. Most are not: `maxTokens` is a count. */
export function isSecretNumber(name: string): boolean {
  return /card[-_]?number|(?:^|[-_.])(?:otp|pin|cvc|cvv|password)$/i.test(name);
}

/** Keeps secrets out of failure output: those known by their look, and those that it has been told. */
export class Secrets {
  readonly #known = new Set<string>();

  /** Masks this value wherever it appears, plain or URL-encoded, from now on. */
  add(value: string): void {
    if (value.length >= SHORTEST_SECRET)
      this.#known
        .add(value)
        .add(new URLSearchParams({ "": value }).toString().slice(1))
        .add(encodeURIComponent(Buffer.from(value).toString()));
  }

  readonly mask = (text: string): string => {
    for (const secret of this.#known) text = text.replaceAll(secret, MASK);
    const patterns = HAS_NAME.test(text) ? ALL : BY_LOOK;
    return patterns.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
  };
}
