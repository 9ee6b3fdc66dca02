import { homedir } from "node:os";
import type { Env } from "../ports/env.js";
import { getVariable, parseVariables } from "../port-logic/env.js";

/** The real process's variables, directories and platform. */
export function createNodeEnv(): Env {
  return {
    get: (name) => getVariable(process.env, name),
    parse: (schema) => parseVariables(process.env, schema),
    cwd: () => process.cwd(),
    homedir: () => homedir(),
    platform: () => process.platform,
  };
}
