import assert from "node:assert/strict";
import { isAbsolute } from "node:path";
import { inspect } from "node:util";
import { z } from "zod";
import type { Env } from "../ports/env.js";
import { type Contract, defineContract } from "./contract.js";

/** An env, and a way to change what it reads. */
export interface EnvSubject {
  readonly env: Env;
  /** Sets a variable, or unsets it. The cases touch `HOME`, `TMPDIR`, `TMP`, `TEMP` and names that start with `CONTRACT_`. */
  setVariable(this: void, name: string, value: string | undefined): void;
}

/** What every env does. */
export const envContract: Contract<EnvSubject> = defineContract<EnvSubject>({
  "get gives a variable exactly as it is now": ({ env: { get }, setVariable }) => {
    for (const value of [" a=b\né ", "", undefined]) {
      setVariable("CONTRACT_NAME", value);
      assert.equal(get("CONTRACT_NAME"), value);
    }
  },

  "all gives a copy of the variables that are set": ({ env: { all }, setVariable }) => {
    setVariable("CONTRACT_NAME", "");
    setVariable("CONTRACT_GONE", undefined);
    const variables = all();
    assert.deepEqual([variables["CONTRACT_NAME"], "CONTRACT_GONE" in variables], ["", false]);
    variables["CONTRACT_NAME"] = "changed";
    assert.equal(all()["CONTRACT_NAME"], "");
  },

  "the temporary directory follows TMPDIR, TMP and TEMP, less a last slash": ({ env, setVariable }) => {
    for (const name of ["TMPDIR", "TMP", "TEMP"]) setVariable(name, "");
    assert.equal(env.tmpdir(), "/tmp");
    for (const name of ["TEMP", "TMP", "TMPDIR"]) {
      setVariable(name, `/var/${name}/`);
      assert.equal(env.tmpdir(), `/var/${name}`);
    }
    setVariable("TMPDIR", "/");
    assert.equal(env.tmpdir(), "/");
  },

  "the machine has a name": ({ env: { hostname } }) => assert.match(hostname(), /^\S+$/),

  "a name that every object has is not a variable": ({ env }) => {
    for (const name of ["constructor", "toString", "__proto__", ""]) assert.equal(env.get(name), undefined);
  },

  "parse gives the schema's output, with its defaults": ({ env: { parse }, setVariable }) => {
    setVariable("CONTRACT_PORT", "8080");
    const schema = z.object({ CONTRACT_PORT: z.coerce.number(), CONTRACT_HOST: z.string().default("::") });
    assert.deepEqual(parse(schema), { CONTRACT_PORT: 8080, CONTRACT_HOST: "::" });
  },

  "parse names every missing or bad variable at once": ({ env, setVariable }) => {
    setVariable("CONTRACT_GOOD", "fine");
    setVariable("CONTRACT_BAD", "eighty");
    const schema = z.object({
      CONTRACT_GOOD: z.string(),
      CONTRACT_BAD: z.coerce.number(),
      CONTRACT_NONE: z.url(),
    });
    assert.throws(() => env.parse(schema), {
      name: "EnvError",
      variables: ["CONTRACT_BAD", "CONTRACT_NONE"],
      message: /CONTRACT_BAD is not valid.*\n- CONTRACT_NONE is not set$/,
    });
  },

  "parse shows no value, even if the schema quotes it or throws it": ({ env, setVariable }) => {
    setVariable("CONTRACT_KEY", "hunter2-hunter2");
    const quoting = z
      .string()
      .refine(() => false, { error: ({ input }) => `bad: ${String(input).toUpperCase()}` });
    const throwing = z.string().transform((text) => new URL(text));
    for (const CONTRACT_KEY of [quoting, throwing]) {
      assert.throws(
        () => env.parse(z.object({ CONTRACT_KEY })),
        (error) => !/hunter2/i.test(inspect(error, { showHidden: true, depth: null })),
      );
    }
  },

  "a schema cannot change the variables": ({ env, setVariable }) => {
    setVariable("CONTRACT_NAME", "before");
    env.parse(z.any().transform((variables) => Object.assign(variables, { CONTRACT_NAME: "after" })));
    assert.equal(env.get("CONTRACT_NAME"), "before");
  },

  "parse refuses an async schema, and what is no schema": ({ env }) => {
    assert.throws(() => env.parse(z.any().refine(async () => true)), { name: "TypeError", message: /async/ });
    assert.throws(() => env.parse({} as never), { name: "TypeError", message: /Standard Schema/ });
  },

  "the home directory follows HOME": ({ env: { homedir }, setVariable }) => {
    setVariable("HOME", "/home/contract");
    assert.equal(homedir(), "/home/contract");
  },

  "the working directory is absolute, and the platform has Node's name": ({ env: { cwd, platform } }) => {
    assert.ok(isAbsolute(cwd()));
    assert.match(platform(), /^(?:aix|android|cygwin|darwin|haiku|linux|sunos|win32|\w+bsd)$/);
  },
});
