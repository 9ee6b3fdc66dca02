import { clip, isSecretName, MASK, secretInWord, type Redactor } from "../../engine/index.js";

/** Last in a script's argv, it stands for any further arguments, or none: `["git", "log", anyArgs]`. */
export const anyArgs: unique symbol = Symbol.for("stillport.anyArgs");

/** One word of a command: exact text, a RegExp, or a matcher such as `expect.stringContaining`. */
export type ArgPattern = string | RegExp | { asymmetricMatch(word: string): boolean };

/** The program and its arguments. The whole list must match, unless it ends with `anyArgs`. */
export type Argv = readonly (ArgPattern | typeof anyArgs)[];

const LONGEST_WORD = 200;

export const isText = (word: unknown): word is string => typeof word === "string";

export function isPattern(word: unknown): boolean {
  return isText(word) || word instanceof RegExp || typeof Object(word).asymmetricMatch === "function";
}

export function fits(pattern: Argv[number], word: string | undefined): boolean {
  if (pattern === anyArgs) return true;
  if (word === undefined || isText(pattern)) return pattern === word;
  // `search` ignores `lastIndex`, so a global RegExp matches every time.
  return pattern instanceof RegExp ? word.search(pattern) >= 0 : pattern.asymmetricMatch(word);
}

/** Whether a command's input is a secret, as with `--password-stdin`, `--with-token`, `--token -` or `secret set`. */
export function readsSecret(words: readonly string[]): boolean {
  return words.some((word, at) => {
    if (!/^-[\w-]+$/.test(word)) return word === "secret";
    const hasNoValue = word.endsWith("-stdin") || /^(?:-|0$|\/dev\/stdin$)/.test(words[at + 1] ?? "-");
    return hasNoValue && isSecretName(word);
  });
}

/** A command as a list that can be pasted into a script, with its secrets masked, however short. */
export function showArgv(argv: Argv, redactor: Redactor): string {
  const words = argv.map((word, at) => {
    if (!isText(word)) return word === anyArgs ? "anyArgs" : String(word);
    const secret = secretInWord(argv, at);
    return JSON.stringify(clip(secret ? word.slice(0, -secret.length) + MASK : word, LONGEST_WORD, redactor));
  });
  return `[${words.join(", ")}]`;
}
