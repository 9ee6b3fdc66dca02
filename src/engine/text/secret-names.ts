/** The one rule for what a name says about its value. */

const ALWAYS =
  "pass(?:word|wd|phrase)|secret(?!ar)|(?<!(?:page|count|max|total|input|output)[-_]?)token(?!i[sz]|s?[-_]?(?:usage|used|type|count|limit))|authorization|api[-_ ]?key|access[-_]?key|private[-_]?key|cookie|credential|signature|session[-_]?id|card[-_]?number|webhook[-_]?ur[li]";
/** These count only as a name's last word: `dbPass`, and not `bypass`. */
const LAST_WORDS = "pass|pwd|auth|jwt|otp|pin|cvc|cvv|sig|dsn";
/** A key opens something, unless the word before it says that it only finds something. */
const FINDING =
  "idempotency|idempotence|dedupe?|deduplication|sort|partition|primary|foreign|composite|unique|natural|range|hash|index|shard|row|column|object|s3|storage|file|blob|cache|query|lookup|map|item|entry|record|entity|group|order|routing|message|event|job|queue|lock|limit|translation|i18n|flag|feature|config|setting|issue|project|parent|public|publishable|start|last|evaluated|next|get|set|has|by|to|for|from|make|build|delete|remove";

/** The end of a secret's name, as it stands in a text. */
export const SECRET_LABEL: string = String.raw`(?:(?:${ALWAYS})[\w-]{0,30}|(?<![a-z\d])(?:${LAST_WORDS})|(?<!(?<![a-z\d])(?:${FINDING}))[-_]key|_webhook)`;
export const SECRET_NUMBER_LABEL = "card[-_]?number|otp|pin|cvc|cvv";

const NAME = new RegExp(`${ALWAYS}|${SECRET_LABEL}$`, "i");
const NUMBER_NAME = new RegExp(`(?<![a-z\\d])(?:${SECRET_NUMBER_LABEL}|pass(?:word|code)?)$`, "i");
const SOURCE_FILE = /\/[^/]*\.(?:[cm]?[jt]sx?|md|html|css)$/;
const KEY_FILE = /\.(?:pem|key)$|\/id_[a-z\d]+$/;

/** The short flags by which well-known programs take a password. */
const PASSWORD_FLAGS: readonly (readonly [program: RegExp, word: RegExp, before?: string])[] = [
  [/(?:^|\/)(?:mysql|mariadb)[\w-]*$/, /^-p(.+)/s],
  [/(?:^|\/)(?:sshpass|mongo\w*)$/, /^-p(.+)/s, "-p"],
  [/(?:^|\/)(?:redis|valkey)-cli$/, /^$/, "-a"],
  [/^login$/, /^$/, "-p"],
];

/** `dbPass` as `db_Pass`, so that one pattern knows every style of name. */
const withBreaks = (name: string): string => name.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_");

/** Whether a field, header, flag, variable, method or file with this name holds a secret. */
export function isSecretName(name: string): boolean {
  // A shell's PWD is its working directory. In lower case, a webhook is more often an event.
  if (name === "PWD" || name === "WEBHOOK") return name === "WEBHOOK";
  const end = name.slice(-200);
  return (
    (NAME.test(end) || NAME.test(withBreaks(end).replace(/_Webhook$/, "")) || KEY_FILE.test(end)) &&
    !SOURCE_FILE.test(end)
  );
}

/** Whether `value` must be masked when it goes by `name`. Few numbers must: `maxTokens` is a count. */
export function isSecret(name: unknown, value: unknown): boolean {
  if (typeof name !== "string") return false;
  if (typeof value === "number" || typeof value === "bigint") return NUMBER_NAME.test(withBreaks(name));
  return (typeof value === "string" || (typeof value === "object" && value !== null)) && isSecretName(name);
}

/** The name that a field goes by. In `{ Name: "DB_PASSWORD", Value }`, another field has it. */
export function nameOfField(key: unknown, fieldOf: (key: string) => unknown): unknown {
  if (typeof key !== "string" || !/^(?:Parameter)?Value$/i.test(key)) return key;
  const names = ["name", "Name", "key", "Key", "ParameterKey"].map(fieldOf);
  return names.find((name) => typeof name === "string") ?? key;
}

/** The word that names an item of a list, as in `["--token", value]`, `["token", value]` or `["token:", value]`. */
export function nameBefore(list: { readonly length: number }, at: number): string | undefined {
  const before = Array.isArray(list) ? (list[at - 1] as unknown) : undefined;
  if (typeof before !== "string" || before.endsWith("-stdin")) return undefined;
  if (list.length === 2 && /^\w[\w-]*$/.test(before)) return before;
  const name = /^--?([\w-]+)$|([\w-]+)[:=] ?$/.exec(before.slice(-100))?.slice(1).join("");
  return before.startsWith("-") && /^--?[a-z]/i.test(String((list as unknown[])[at])) ? undefined : name;
}

/** The end of a command's word that is a secret, as in `--token x`, `-u ada:x`, `API_KEY=x` or `mysql -px`. */
export function secretInWord(words: readonly unknown[], at: number): string | undefined {
  const [word, before] = [words[at], words[at - 1]];
  if (typeof word !== "string") return undefined;
  if (typeof before === "string" && before.startsWith("-") && isSecret(nameBefore(words, at), word))
    return word;
  for (const [program, joined, flag] of PASSWORD_FLAGS) {
    const secret = flag !== undefined && before === flag ? word : joined.exec(word)?.[1];
    if (secret && words.slice(0, at).some((other) => typeof other === "string" && program.test(other)))
      return secret;
  }
  const [, name = "", value] = /^([\w.@-]+)(?:=|: *)(?!\/\/)(\S.*)$/s.exec(word) ?? [];
  // After a colon it may be a sentence, unless a flag makes it a header.
  const isField = word[name.length] === "=" || String(before).startsWith("-");
  return before === "-u" || before === "--user" || (isField && isSecretName(name)) ? value : undefined;
}
