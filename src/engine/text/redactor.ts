import { unescape } from "node:querystring";
import { isSecretName, SECRET_LABEL as LABEL, SECRET_NUMBER_LABEL, secretInWord } from "./secret-names.js";

/** What stands in for a secret. */
export const MASK = "***";

/** The password of a URL. It may hold a slash, but digits and a slash are a port. */
const URL_PASSWORD = /(\/\/[^\s/:"']{0,200}:)(?!\d{1,5}[/?#])([^\s"']{1,500})(?=@)/g;

/** Each pattern's first group is kept, and the rest of its match is masked. */
const BY_LOOK = [
  URL_PASSWORD,
  /(:\/\/)[\w-]{20,500}(?=@)/g,
  /\b([Bb]earer |Basic (?=[a-zA-Z][a-z]{0,40}[\dA-Z=]))[\w.~+/=-]{6,}/g,
  /(\/\/(?:hooks\.slack\.\w{2,9}\/services|discord(?:app)?\.com\/api\/webhooks)\/)[\w/-]+/g,
  /()\b(?:[sr]k[-_](?=[\w-]{0,40}\d|live|test)[\w-]{8,}|gh[pousr]_\w{16,}|xox[abprs]-[\w-]{8,}|AKIA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w.-]{8,})/g,
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\r?\n|\\r|\\n)*)(?:(?!(?:\r?\n|\\n)?-----END)[^])+/g,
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
  // A line of a YAML file. Text with no line break may be a sentence.
  new RegExp(
    String.raw`^([ \t-]{0,40}[\w.-]{0,60}${LABEL}: {1,20})(?![|>[{"'\x60])(?:\S+(?<![,;])(?= *(?:#.*)?\r?\n)|(?<=\n.{1,200})\S+(?<![,;])$)`,
    "gim",
  ),
  new RegExp(String.raw`((?<![a-z\d])(?:${SECRET_NUMBER_LABEL}|password)\\?["']?: ?)\d+`, "gi"),
  // A header's whole line, an element of XML, and SQL's `PASSWORD '…'`.
  /\b((?:cookie|authorization): (?!(?:Bearer|Basic) \*))[^\r\n"']{6,}/gi,
  new RegExp(String.raw`(<[\w:.-]{0,60}${LABEL}>)[^<]+`, "gi"),
  /\b((?:password|identified by) ')[^']+/gi,
  // In JSON: the first text under a secret's name, and the value beside such a name.
  new RegExp(String.raw`(${LABEL}\\?": ?(?:\[ ?|\{ ?\\?"\w{1,40}\\?": ?)\\?")[^"\\]+`, "gi"),
  new RegExp(String.raw`(${LABEL}\\?", ?\\?"value\\?": ?\\?")[^"\\]+`, "gi"),
  // A field of a multipart form.
  new RegExp(
    String.raw`(\bname="[\w.-]{0,60}${LABEL}".{0,300}(?:\r\n.{1,300}){0,3}\r\n\r\n)(?!\r\n--)[^]+?(?=\r\n--|$)`,
    "gi",
  ),
  // As a header or a log line has it. A word that a sentence might go on with is left alone.
  /\b((?:password|secret|api[-_]?key|token): )(?=[^\s"']{0,40}\d)[^\s"',;]{6,}/gi,
];
const HAS_NAME = new RegExp(`${LABEL}|key|identified by`, "i");
const ALL = [...BY_LOOK, ...BY_NAME];

/** A field in camel case, such as `"encryptionKey": "…"` or `dbPass=…`, whose words only its capitals tell apart. */
const CAMEL_FIELD = /\b([a-zA-Z][a-z\d]{1,30}[A-Z][a-zA-Z\d]{0,40})(\\?["']? ?[=:] ?\\?["']|=)[^\s&"'\\]+/g;

/** A value shorter than this would be found inside ordinary words. */
const SHORTEST_SECRET = 6;
/** A machine's own password that is a short word, such as `postgres`, would make timelines differ between machines. */
const PLACEHOLDER = /^[a-z]{1,8}$/;

type Variables = Readonly<Record<string, string | undefined>>;

/**
 * Keeps secrets out of all output: those known by their look or their name, those that it has been
 * told, and those in the process's real environment.
 */
export class Redactor {
  readonly #known = new Set<string>();
  /** The lengths of the known secrets, by how they begin, so that the time to mask does not grow with their number. */
  readonly #lengths = new Map<string, Set<number>>();
  #knowsEnvironment = false;

  /** How many forms of secrets it has been told. Text that was masked before this grew may show one. */
  get size(): number {
    return this.#known.size;
  }

  /** Masks this value wherever it appears, plain, escaped or URL-encoded, from now on. */
  add(value: string): void {
    if (value.length < SHORTEST_SECRET || this.#known.has(value)) return;
    for (const form of [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ "": value }).toString().slice(1),
      encodeURIComponent(Buffer.from(value).toString()),
    ]) {
      const start = form.slice(0, SHORTEST_SECRET);
      this.#known.add(form);
      this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(form.length));
    }
  }

  /** Learns the secrets among environment variables: by name, by look, and the passwords in URLs. */
  addVariables(variables: Variables, isKept: (secret: string) => boolean = () => true): void {
    for (const [name, value = ""] of Object.entries(variables)) {
      const passwords = Array.from(value.matchAll(URL_PASSWORD), ([, , password]) => password!);
      const isWhole = isSecretName(name) || (passwords.length === 0 && maskPatterns(value) !== value);
      for (const secret of [
        ...(isWhole ? [value] : []),
        ...passwords,
        ...passwords.map((text) => unescape(text)),
      ])
        if (isKept(secret)) this.add(secret);
    }
  }

  /** Learns the secrets among the words of a command. */
  addWords(words: readonly unknown[]): void {
    words.forEach((_word, at) => this.add(secretInWord(words, at) ?? ""));
  }

  /** Learns the real environment as it is now. The first `mask` does so too. */
  addEnvironment(): void {
    this.#knowsEnvironment = true;
    // oxlint-disable-next-line no-restricted-properties, stillport/no-ambient-access -- real secrets are the ones that matter most
    this.addVariables(process.env, (secret) => !PLACEHOLDER.test(secret));
  }

  readonly mask = (text: string): string => {
    if (!this.#knowsEnvironment) this.addEnvironment();
    return maskPatterns(this.#known.size > 0 ? this.#maskKnown(text) : text);
  };

  /** Secrets that overlap become one mask, so that a short one leaves nothing of a longer one. */
  #maskKnown(text: string): string {
    let [masked, end] = ["", 0];
    for (let at = 0; at + SHORTEST_SECRET <= text.length; at++) {
      const lengths = this.#lengths.get(text.slice(at, at + SHORTEST_SECRET));
      if (!lengths) continue;
      for (const length of lengths) {
        if (at + length <= end || !this.#known.has(text.slice(at, at + length))) continue;
        if (at >= end) masked += text.slice(end, at) + MASK;
        end = at + length;
      }
    }
    return masked + text.slice(end);
  }
}

function maskPatterns(text: string): string {
  const patterns = HAS_NAME.test(text) ? ALL : BY_LOOK;
  return patterns
    .reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text)
    .replace(CAMEL_FIELD, (field, name: string, mark: string) =>
      isSecretName(name) ? name + mark + MASK : field,
    );
}
