import type { Env } from "../ports/env.js";
import { getVariable, parseVariables } from "../port-logic/env.js";

/** The real process's variables, directories and platform. */
export function createNodeEnv(): Env {
  const os = process.getBuiltinModule("node:os");
  return {
    get: (name) => getVariable(process.env, name),
    all: () => ({ ...process.env }) as Record<string, string>,
    parse: (schema) => parseVariables(process.env, schema),
    cwd: () => process.cwd(),
    homedir: () => os.homedir(),
    tmpdir: () => os.tmpdir(),
    hostname: () => os.hostname(),
    platform: () => process.platform,
  };
}
