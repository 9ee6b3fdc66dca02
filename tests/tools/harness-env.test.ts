import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { seedEnv } from "../../src/harness/index.js";
import { succeed } from "../support/run.js";

const dir = mkdtempSync(join(tmpdir(), "stillport-env-"));
afterAll(() => rmSync(dir, { recursive: true }));

function file(name: string, text: string) {
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

function seeded(env: Record<string, string | undefined>, ...[defaults, options]: Parameters<typeof seedEnv>) {
  seedEnv(defaults, { ...options, env });
  return env;
}

test("fills process.env where it is unset, and nowhere else", async () => {
  const script = `import { seedEnv } from "./src/harness/index.ts";
    seedEnv({ SET: "default", EMPTY: "default", UNSET: "default", NONE: undefined });
    console.log(JSON.stringify(["SET", "EMPTY", "UNSET", "NONE"].map((name) => process.env[name])));`;
  const args = ["--import", "tsx", "--input-type=module", "-e", script];
  const output = await succeed(process.execPath, args, undefined, { SET: "mine", EMPTY: "" });
  expect(JSON.parse(output)).toEqual(["mine", "", "default", null]);
});

test("the environment goes first, then the optional file, the file and the defaults", () => {
  const options = {
    fileIfExists: pathToFileURL(file(".env.local", "A=local\nB=local")),
    file: file(".env.test", "A=file\nB=file\nC=file"),
  };
  expect(seeded({ A: "set" }, { A: "-", B: "-", C: "-", D: "default" }, options)).toMatchObject({
    A: "set",
    B: "local",
    C: "file",
    D: "default",
  });
});

test.for([
  ["a byte order mark", "\uFEFFA=1", "1"],
  ["CRLF", "B=2\r\nA=1\r\n", "1"],
  ["export and padding", "  export A = 1 \n", "1"],
  ["a comment after a tab", "A=1\t# one", "1"],
  ["JSON in double quotes", 'A="{"n": [1]}"', '{"n": [1]}'],
  ["a value of several lines", 'A="one\n# two\\nthree"', "one\n# two\nthree"],
  ["a colon for the equals sign", "A: 1", "1"],
  ["a stray line", "oops\nA=1", "1"],
  ["an empty value before another line", "A=\nB=2", ""],
] as const)("a file with %s is read as dotenv reads it", ([, text, value]) => {
  expect(seeded({}, {}, { file: file("forms", text) }).A).toBe(value);
});

test("only the optional file may be missing", () => {
  const missing = join(dir, "missing");
  expect(seeded({}, { A: "1" }, { fileIfExists: missing }).A).toBe("1");
  expect(() => seeded({}, {}, { file: missing })).toThrow(`seedEnv cannot find ${missing}`);
});

test("bad input changes nothing", () => {
  const env = {};
  expect(() => seeded(env, { A: "1", PORT: 80 as never })).toThrow('"defaults" must be an object of strings');
  expect(() => seeded(env, { A: "1" }, { path: ".env" } as never)).toThrow('cannot have "path"');
  expect(env).toEqual({});
});

test("Git is told not to prompt", () => {
  expect(seeded({}).GIT_TERMINAL_PROMPT).toBe("0");
});

test("SSH is put in batch mode, unless the user chose how to run it", () => {
  const commands = [{}, { GIT_SSH_COMMAND: "ssh -i key" }, { GIT_SSH: "plink" }].map(
    (env) => seeded(env).GIT_SSH_COMMAND,
  );
  expect(commands).toEqual(["ssh -o BatchMode=yes", "ssh -i key", undefined]);
});
