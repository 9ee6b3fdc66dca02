import { existsSync, readFileSync } from "node:fs";
import { parse } from "dotenv";
import { checkFields, type FieldRule, RECORD, VARIABLES } from "../options/index.js";

type Variables = Record<string, string | undefined>;

/** Where else `seedEnv` takes variables from, and where it puts them. */
export interface SeedEnvOptions {
  /** A file such as `.env.test`, whose values go before the defaults. It must exist. */
  readonly file?: string | URL | undefined;
  /** The same for a file that may be missing, such as one that Git ignores. Its values go before those of `file`. */
  readonly fileIfExists?: string | URL | undefined;
  /** The variables to fill. Default `process.env`. */
  readonly env?: Variables | undefined;
}

const PATH: FieldRule = [
  "a path or a file URL",
  (path) => path instanceof URL || (typeof path === "string" && path !== ""),
];

/** With these, a missing credential fails a test at once, where a prompt would hang it. */
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // SSH puts every question to a program that declines to answer.
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
};

function load(file: string | URL): Variables {
  if (existsSync(file)) return parse(readFileSync(file));
  throw new Error(
    `seedEnv cannot find ${file} (the working directory is ${process.cwd()}). Create it, or name it as fileIfExists.`,
  );
}

/**
 * Fills the environment variables that are unset, for packages that check theirs on import, and turns off
 * Git's and SSH's prompts. A variable that is set, even to nothing, is left alone.
 */
export function seedEnv(defaults: Readonly<Variables> = {}, options: SeedEnvOptions = {}): void {
  checkFields("The arguments of seedEnv", { defaults }, { defaults: VARIABLES });
  checkFields("The options of seedEnv", options, { file: PATH, fileIfExists: PATH, env: RECORD });
  const { file, fileIfExists, env = process.env } = options;
  const sources = [
    fileIfExists && existsSync(fileIfExists) ? load(fileIfExists) : {},
    file ? load(file) : {},
    defaults,
    NO_PROMPTS,
  ];
  for (const [name, value] of sources.flatMap((source) => Object.entries(source))) {
    if (value !== undefined) env[name] ??= value;
  }
  // Git prefers this variable to GIT_SSH, so it would override that choice.
  if (env.GIT_SSH === undefined) env.GIT_SSH_COMMAND ??= "ssh -o BatchMode=yes";
}
