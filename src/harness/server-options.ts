import {
  badArgument,
  checkFields,
  each,
  either,
  type FieldRule,
  FLAG,
  FUNCTION,
  isSystemText,
  listOf,
  numberBetween,
  RECORD,
  TEXT,
} from "../options/index.js";

/** Where a server listens. */
export interface Address {
  readonly port: number;
  /** Such as `http://localhost:41234`, with no slash at the end. */
  readonly url: string;
}

/** The request that tells when a server is ready. Redirects are not followed. */
export interface Readiness {
  /** Default `/`. */
  readonly path?: string | undefined;
  /** Default `GET`. */
  readonly method?: string | undefined;
  /** By default, any status below 500 is ready. One that throws counts as not yet. */
  readonly predicate?: ((response: Response) => boolean | Promise<boolean>) | undefined;
}

type Variables = Readonly<Record<string, string | undefined>>;

/** How to start a server. */
export interface ServerOptions {
  /** The program. No shell reads it or its arguments. */
  readonly command: string;
  readonly args?: readonly string[] | ((address: Address) => readonly string[]) | undefined;
  /** Goes over the parent's environment, `CI=1` and `PORT`. Undefined removes a variable. */
  readonly env?: Variables | ((address: Address) => Variables) | undefined;
  readonly cwd?: string | URL | undefined;
  /** By default, or for 0, a free one. One that is in use is refused. */
  readonly port?: number | undefined;
  readonly ready?: Readiness | undefined;
  /** How long the server has to become ready. Default 60,000. */
  readonly timeoutMs?: number | undefined;
  /** How long `stop()` waits between SIGTERM and SIGKILL. Default 2,000. */
  readonly graceMs?: number | undefined;
  /** Words to end a failure's message with, such as "Run npm run build first." */
  readonly hint?: string | undefined;
  /** Whether to copy the server's output to this process's. Default true. */
  readonly mirror?: boolean | undefined;
}

// Node refuses a NUL too, but quotes the value, which may be a secret.
const WORD: FieldRule = ["a string with no NUL", isSystemText];
const WORDS = listOf(WORD);
export const NAME: FieldRule = [
  "a string that is not empty and has no NUL",
  (name) => isSystemText(name) && name !== "",
];
const LONGEST_TIMER = 2 ** 31 - 1;

const OPTIONS: Record<keyof ServerOptions, FieldRule> = {
  command: NAME,
  args: either(WORDS, FUNCTION),
  env: either(RECORD, FUNCTION),
  cwd: either(NAME, ["a URL", (cwd) => cwd instanceof URL]),
  port: ["a whole number from 0 to 65535", (port) => typeof port === "number" && (port & 0xffff) === port],
  ready: RECORD,
  timeoutMs: numberBetween(1, LONGEST_TIMER),
  graceMs: numberBetween(0, LONGEST_TIMER),
  hint: TEXT,
  mirror: FLAG,
};

const READINESS: Record<keyof Readiness, FieldRule> = {
  path: ["a path that starts with /", (path) => typeof path === "string" && path.startsWith("/")],
  method: ["an HTTP method", (method) => typeof method === "string" && /^[a-z]+$/i.test(method)],
  predicate: FUNCTION,
};

/** Checks what the function `taker` was given. `others` are the options that it adds. */
export function checkOptions(
  taker: string,
  options: ServerOptions,
  others: Record<string, FieldRule> = {},
): void {
  checkFields(`The options of ${taker}`, options, { ...OPTIONS, ...others });
  if (options.command === undefined) throw badArgument(`${taker} needs a "command": the program to start.`);
  checkFields(`The "ready" of ${taker}`, options.ready ?? {}, READINESS);
}

/** The arguments and the whole environment of a server at `address`. */
export function launchAt({ args, env }: ServerOptions, address: Address): { args: string[]; env: Variables } {
  const given = {
    args: typeof args === "function" ? args(address) : args,
    env: typeof env === "function" ? env(address) : env,
  };
  checkFields("What the options of startServer gave", given, { args: WORDS, env: RECORD });
  checkFields('The "env" of startServer', { ...given.env }, each(Object.keys(given.env ?? {}), WORD));
  return {
    args: [...(given.args ?? [])],
    env: { ...process.env, CI: "1", PORT: String(address.port), ...given.env },
  };
}
