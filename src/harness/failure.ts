import { stripVTControlCharacters } from "node:util";
import { Redactor } from "../engine/index.js";

const SHOWN = 1500;
const LONGEST_LINE = 300;
/** Such as `TypeError:` or `[error]`, but not `error.ts` or `0 errors`. */
const ERROR_WORD = /(?<![\w/.-])(?:\w*error|\w*exception|err!|fatal|panic)(?![\w/-]|\.\w)/i;
/** Node prints the line of source that threw before the error itself. */
const SOURCE_LINE = /\bthrow\s/;

/** A server that did not become ready. */
export interface Failure {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  /** What happened, to follow the command: "exited with code 1 before it was ready". */
  readonly event: string;
  readonly stdout: string;
  readonly stderr: string;
  readonly hint: string | undefined;
}

/** Knows the secrets that a server was started with. */
export function redactorFor({ command, args, env }: Pick<Failure, "command" | "args" | "env">): Redactor {
  const redactor = new Redactor();
  redactor.addVariables(env);
  // Output is masked line by line, so each line of a secret is one too. A key's first and last lines must stay, to mark it.
  for (const [name, value] of Object.entries(env))
    for (const line of value?.match(/^(?!-----).+$/gm) ?? []) redactor.addVariables({ [name]: line });
  // An argument may be a URL with a password.
  redactor.addVariables(Object.fromEntries(args.filter((arg) => arg.includes("@")).entries()));
  redactor.addWords([command, ...args]);
  return redactor;
}

/** The first line that looks like an error, unless it is among the last characters. */
function lostError(text: string): string | undefined {
  const line = text
    .split("\n")
    .find((each) => ERROR_WORD.test(each) && !SOURCE_LINE.test(each))
    ?.trim();
  return line && !text.slice(-SHOWN).includes(line) ? line.slice(0, LONGEST_LINE) : undefined;
}

/** The event, the end of each stream and the hint, with secrets masked. */
export function describeFailure(failure: Failure): string {
  const { mask } = redactorFor(failure);
  const section = (name: "stdout" | "stderr"): string => {
    // Masked before it is cut, so that the cut cannot leave half a secret.
    const text = mask(stripVTControlCharacters(failure[name])).trimEnd();
    if (text === "") return `${name}: (nothing)`;
    if (text.length <= SHOWN) return `${name}:\n${text}`;
    const tail = `${name} (the last 1,500 characters):\n${text.slice(-SHOWN)}`;
    const error = lostError(text);
    return error ? `${name} (the first line that looks like an error):\n${error}\n\n${tail}` : tail;
  };
  const commandLine = [failure.command, ...failure.args].map(mask).join(" ");
  const headline = `The server \`${commandLine}\` ${mask(failure.event)}.`;
  return [headline, section("stdout"), section("stderr"), failure.hint].filter(Boolean).join("\n\n");
}
