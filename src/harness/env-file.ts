import { parseEnv } from "node:util";

const BLANK_OR_COMMENT = /[^\S\n]*(?:#.*)?\n/;
const ASSIGNMENT =
  /[^\S\n]*(?:export[^\S\n]+)?(?<name>[\w.-]+)[^\S\n]*=[^\S\n]*(?:(?<quoted>"[^"]*"|'[^']*'|`[^`]*`)[^\S\n]*(?:#.*)?|(?<bare>[^\s"'`].*)?)\n/;
const ENTRY = new RegExp(`${BLANK_OR_COMMENT.source}|${ASSIGNMENT.source}`, "gy");

/**
 * The variables of a `.env` file. Node's parser reads each assignment alone: given a whole file, it drops
 * or joins lines without a word, and not the same ones in each version. An error never quotes the file.
 */
export function readEnvFile(bytes: Uint8Array, file: string): Record<string, string> {
  let text: string;
  try {
    text = `${new TextDecoder("utf-8", { fatal: true }).decode(bytes)}\n`.replaceAll(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
  const variables: Record<string, string> = {};
  let read = 0;
  for (const { 0: entry, groups } of text.matchAll(ENTRY)) {
    read += entry.length;
    const { name, quoted, bare = "" } = groups!;
    if (name) variables[name] = parseEnv(`VALUE=${quoted ?? bare.trimEnd()}\n`).VALUE!;
  }
  if (read === text.length) return variables;
  throw new Error(
    `Line ${text.slice(0, read).split("\n").length} of ${file} is not NAME=value. Start a comment with #, close each quote, ` +
      "and wrap a value that holds one kind of quote in another kind.",
  );
}
