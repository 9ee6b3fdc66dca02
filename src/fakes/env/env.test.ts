import { checkContract, envContract, type EnvSubject } from "../../contracts/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { z } from "zod";
import { createFakePorts, type FakeEnv } from "../index.js";

const subjectOf = (env: FakeEnv): EnvSubject => ({
  env,
  setVariable: (name, value) => env.set({ variables: { [name]: value } }),
});

describe("the contract", () => {
  test.for(envContract)("$name", ({ run }, { env }) => run(subjectOf(env)));

  test("fails an env that takes an empty variable for an unset one", async () => {
    const check = checkContract(envContract, (run) => {
      const { env } = createFakePorts();
      return run(subjectOf({ ...env, get: (name) => env.get(name) || undefined }));
    });
    await expect(check).rejects.toThrow("1 of 12 contract cases failed:\n- get gives a variable exactly");
  });
});

describe("set", () => {
  test("starts from no variables, the root directory and Linux", ({ env }) => {
    expect([env.parse(z.any()), env.cwd(), env.homedir(), env.platform()]).toEqual([
      {},
      "/",
      "/home/user",
      "linux",
    ]);
  });

  test("adds to the variables, and unsets those that are undefined", () => {
    const initial = { A: "a", B: "b", C: undefined };
    const { env } = createFakePorts({ env: initial });
    env.set({ variables: { B: undefined, D: "d" } });
    expect(env.parse(z.any())).toStrictEqual({ A: "a", D: "d" });
    expect(initial).toStrictEqual({ A: "a", B: "b", C: undefined });
  });

  test("keeps what a later call leaves out", ({ env }) => {
    env.set({ cwd: "/srv/x/../app/", homedir: "/Users/ada", platform: "darwin" });
    env.set({ variables: { HOME: "/elsewhere" } });
    expect([env.cwd(), env.homedir(), env.platform()]).toEqual(["/srv/app", "/Users/ada", "darwin"]);
  });

  test("moves the fs fake's working and home directories, with no line in the journal", ({
    env,
    fs,
    journal,
  }) => {
    env.set({ cwd: "/app", homedir: "/Users/ada" });
    fs.writeFileSync("out.txt", "a");
    expect([fs.readFileSync("/app/out.txt", "utf8"), fs.existsSync("/Users/ada")]).toEqual(["a", true]);
    expect(journal.calls.map(({ port }) => port)).toEqual(["fs", "fs", "fs"]);
  });

  test.for<[unknown, string]>([
    [{ cwd: "app" }, 'The argument of env.set: "cwd" must be an absolute path, such as "/app".'],
    [{ cwd: 1 }, '"cwd" must be an absolute path'],
    [{ homedir: 1 }, '"homedir" must be a path.'],
    [
      { platform: "windows" },
      "must be one of aix, android, cygwin, darwin, freebsd, haiku, linux, netbsd, openbsd, sunos, win32.",
    ],
    [
      { variables: { PORT: 80 } },
      '"variables" must be an object of strings, with no NUL, and no = in a name.',
    ],
    [{ variables: { "A=B": "c" } }, '"variables" must be an object of strings'],
    [{ variables: { A: "a", B: "b\0" } }, '"variables" must be an object of strings'],
    [
      { PORT: "80" },
      'The argument of env.set cannot have "PORT". Use any of variables, cwd, homedir, tmpdir, hostname, platform.',
    ],
    [
      null,
      "The argument of env.set must be an object, with any of variables, cwd, homedir, tmpdir, hostname, platform.",
    ],
  ])("refuses %j and changes nothing", ([changes, message], { env }) => {
    expect(() => env.set(changes as never)).toThrow(message);
    expect([env.parse(z.any()), env.cwd()]).toEqual([{}, "/"]);
  });

  test("the option env is checked in the same way", () => {
    expect(() => createFakePorts({ env: { PORT: 80 as never } })).toThrow(
      'The options of createFakePorts: "env" must be an object of strings',
    );
  });
});

describe("in failure output", () => {
  test("the timeline shows which variables were read, and no value", () => {
    const { env, journal } = createFakePorts({ env: { NAME: "ada" } });
    void [env.get("NAME"), env.get("NONE"), env.parse(z.any()), env.cwd(), env.homedir(), env.platform()];
    expect(journal.timeline()).toBe(
      '+0ms  env.get("NAME") → set\n+0ms  env.get("NONE") → not set\n+0ms  env.parse(schema)',
    );
  });

  test.for([
    { name: "API_TOKEN", value: "swordfish", logged: "a swordfish", shown: "a ***" },
    {
      name: "DB",
      value: "pg://ada:open%20sesame@db/app",
      logged: "open sesame, open%20sesame",
      shown: "***, ***",
    },
    { name: "DB", value: "Host=db;Password=swordfish", logged: "Host=db;Password=swordfish", shown: "***" },
    {
      name: "SITE",
      value: "https://example.test",
      logged: "https://example.test",
      shown: "https://example.test",
    },
    { name: "PWD", value: "/srv/app", logged: "/srv/app", shown: "/srv/app" },
  ])("$name=$value turns up as $shown", ({ name, value, logged, shown }, { env, logger, journal }) => {
    env.set({ variables: { [name]: value } });
    logger.info(logged);
    expect(journal.timeline()).toBe(`+0ms  logger.info("${shown}")`);
  });
});

test("the temporary directory and the host's name are the test's to choose", ({ env }) => {
  expect([env.tmpdir(), env.hostname()]).toEqual(["/tmp", "localhost"]);
  env.set({ tmpdir: "/scratch", hostname: "build-7", variables: { TMPDIR: "/other" } });
  expect([env.tmpdir(), env.hostname()]).toEqual(["/scratch", "build-7"]);
});

test("a timeline shows no value of all()", ({ env, journal }) => {
  env.set({ variables: { GREETING: "hello" } });
  expect(env.all()).toEqual({ GREETING: "hello" });
  expect(journal.timeline()).toMatch(/env\.all\(\)$/);
});
