import { z } from "zod";
import { validate } from "./validate.js";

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

// Node refuses a null byte too, but quotes the value, which may be a secret.
const text = z.string().refine((value) => !value.includes("\0"), "Must not hold a null byte");
const milliseconds = z.number().max(2 ** 31 - 1);
const fn = z.custom((value) => typeof value === "function", "Expected a function");

const LAUNCH = z.object({
  args: z.array(text).default([]),
  // A spread, because `process.env` is not a plain object.
  env: z.preprocess(
    (env) => (env === process.env ? { ...env } : env),
    z.record(z.string(), text.optional()).default({}),
  ),
});

const OPTIONS = z.strictObject({
  command: text.min(1),
  args: z.unknown().optional(),
  env: z.unknown().optional(),
  cwd: z.union([text.min(1), z.instanceof(URL)]).optional(),
  port: z.int().min(0).max(65_535).optional(),
  ready: z
    .strictObject({
      path: z.string().startsWith("/").optional(),
      method: z
        .string()
        .regex(/^[a-z]+$/i, "Expected an HTTP method")
        .optional(),
      predicate: fn.optional(),
    })
    .optional(),
  timeoutMs: milliseconds.positive().optional(),
  graceMs: milliseconds.min(0).optional(),
  hint: z.string().optional(),
  mirror: z.boolean().optional(),
});

/** Checks all but `args` and `env`, which `launchAt` checks once they are known. */
export function checkOptions(options: ServerOptions): void {
  validate("startServer", OPTIONS, options);
}

/** The arguments and the whole environment of a server at `address`. */
export function launchAt({ args, env }: ServerOptions, address: Address): { args: string[]; env: Variables } {
  const given = validate("startServer", LAUNCH, {
    args: typeof args === "function" ? args(address) : args,
    env: typeof env === "function" ? env(address) : env,
  });
  return { args: given.args, env: { ...process.env, CI: "1", PORT: String(address.port), ...given.env } };
}
