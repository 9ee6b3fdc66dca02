import { posix } from "node:path";
import { type Engine, type PortTraits } from "../../engine/index.js";
import type { Env } from "../../ports/env.js";
import { getVariable, parseVariables } from "../../port-logic/env.js";
import { checkFields, type FieldRule, isSystemText, VARIABLES } from "../../options/index.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** What `env.set` changes. What is left out stays as it is. */
export interface EnvChanges {
  /** Added to those that are set. One that is `undefined` is unset. */
  readonly variables?: Variables;
  /** An absolute POSIX path, against which the fs and subprocess fakes resolve. At first, "/". */
  readonly cwd?: string;
  /** At first, the variable `HOME`, or "/home/user" without it. */
  readonly homedir?: string;
  /** At first, the variable `TMPDIR`, `TMP` or `TEMP`, or "/tmp" without them. */
  readonly tmpdir?: string;
  /** At first, "localhost". */
  readonly hostname?: string;
  /** At first, "linux". */
  readonly platform?: NodeJS.Platform;
}

/** Surroundings that hold only what the test gives them. */
export interface FakeEnv extends Env {
  /** Changes the surroundings, for this set of ports alone. */
  set(changes: EnvChanges): void;
}

const PLATFORMS = "aix android cygwin darwin freebsd haiku linux netbsd openbsd sunos win32".split(" ");

const CHANGES: Record<keyof EnvChanges, FieldRule> = {
  variables: VARIABLES,
  cwd: ['an absolute path, such as "/app"', (path) => isSystemText(path) && path.startsWith("/")],
  homedir: ["a path", isSystemText],
  tmpdir: ["a path", isSystemText],
  hostname: ["a name", isSystemText],
  platform: [`one of ${PLATFORMS.join(", ")}`, (name) => PLATFORMS.includes(name as string)],
};

const TRAITS: PortTraits = {
  callLimit: 500_000,
  quiet: ["cwd", "homedir", "tmpdir", "hostname", "platform"],
  showArgs: ({ method }) => (method === "parse" ? "schema" : undefined),
  showValue: (value, { method }) => (method !== "get" ? "" : value === undefined ? "not set" : "set"),
};

/** `cwd`, `homedir` and `tmpdir` read those directories without a line in the journal, for the other fakes. */
export function createFakeEnv(
  engine: Engine,
  initial: Variables,
): { env: FakeEnv; cwd: () => string; homedir: () => string; tmpdir: () => string } {
  const variables = Object.create(null) as Record<string, string>;
  let cwd = "/";
  let homedir: string | undefined;
  let tmpdir: string | undefined;
  let hostname = "localhost";
  let platform: NodeJS.Platform = "linux";

  function assign(changes: Variables): void {
    engine.redactor.addVariables(changes);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) delete variables[name];
      else variables[name] = value;
    }
  }

  checkFields("The options of createFakePorts", { env: initial }, { env: VARIABLES });
  assign(initial);
  const effects: Env = {
    get: (name) => getVariable(variables, name),
    all: () => ({ ...variables }),
    parse: (schema) => parseVariables(variables, schema),
    cwd: () => cwd,
    homedir: () => homedir ?? variables.HOME ?? "/home/user",
    tmpdir: () =>
      tmpdir ?? (variables.TMPDIR || variables.TMP || variables.TEMP || "/tmp").replace(/(?<=.)\/$/, ""),
    hostname: () => hostname,
    platform: () => platform,
  };
  const env = engine.fake("env", effects, () => "prompt", TRAITS, {
    set(changes: EnvChanges): void {
      checkFields("The argument of env.set", changes, CHANGES);
      assign(changes.variables ?? {});
      cwd = posix.resolve("/", changes.cwd ?? cwd);
      homedir = changes.homedir ?? homedir;
      tmpdir = changes.tmpdir ?? tmpdir;
      hostname = changes.hostname ?? hostname;
      platform = changes.platform ?? platform;
    },
  });
  return { env, cwd: effects.cwd, homedir: effects.homedir, tmpdir: effects.tmpdir };
}
