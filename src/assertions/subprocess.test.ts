import { P } from "ts-pattern";
import { expect, test } from "../vitest/index.js";
import { errorOf, failure } from "./failure.fixture.js";

test("toHaveRun passes for each command, as a list or in full", async ({ subprocess, env, clock }) => {
  subprocess.command(["git", "status"], {});
  subprocess.command(["ls"], {});
  await subprocess.run("git", ["status"]);
  subprocess.runSync("ls");
  expect(subprocess).toHaveRun([["git", "status"], ["ls"]]);
  expect(subprocess).toHaveRun([expect.arrayContaining(["status"]), P.array(P.string)]);
  expect(subprocess).toHaveRun([["git", ...P.array()], expect.objectContaining({ command: "ls" })]);
  expect(subprocess).toHaveRun([
    { command: "git", args: ["status"] },
    { command: "ls", args: [], cwd: env.cwd(), env: {}, stdin: "", time: clock.now() },
  ]);
});

test("toHaveRun fails on what the code set and the test left out", async ({ subprocess }) => {
  subprocess.command(["npm", "--token", "abc"], {});
  await subprocess.run("npm", ["--token", "abc"], { cwd: "/", env: { CI: "1" }, stdin: "y" });
  expect(subprocess).toHaveRun([["npm", "--token", "abc"]]);
  expect(errorOf(() => expect(subprocess).toHaveRun([{ command: "npm" }])).message).toMatchInlineSnapshot(`
    "The commands run (1 in all) are not as expected.
      [0].args: not expected, received ["--token", ***]
      [0].cwd: not expected, received "/"
      [0].env: not expected, received { CI: "1" }
      [0].stdin: not expected, received "y""
  `);
});

test("toHaveRun works under .not", ({ subprocess }) => {
  subprocess.command(["ls"], {});
  subprocess.runSync("ls");
  expect(subprocess).not.toHaveRun([["ls", "-l"]]);
  expect(failure(() => expect(subprocess).not.toHaveRun([["ls"]]))).toEqual([
    'The commands run match, and were expected not to: [{ command: "ls" }]',
  ]);
});

test("a directory must be stated only for the runs that chose one, as written or absolute", ({
  subprocess,
  env,
  fs,
  clock,
}) => {
  fs.mkdirSync("/project/src", { recursive: true });
  env.set({ cwd: "/project" });
  subprocess.command(["ls"], {});
  subprocess.command(["ls", "-l"], {});
  clock.timeout("ls" as never);
  subprocess.runSync("ls", ["-l"], { cwd: "src" });
  subprocess.runSync("ls");
  subprocess.runSync("ls", [], { cwd: "src" });
  const long = { command: "ls", args: ["-l"], cwd: "src" };
  expect(subprocess).toHaveRun([long, { command: "ls" }, { command: "ls", cwd: "/project/src" }]);
  expect(subprocess).not.toHaveRun([long, { command: "ls" }, { command: "ls" }]);
});

test("what is not a command is refused", ({ subprocess }) => {
  expect([
    // @ts-expect-error not a list of commands
    ...failure(() => expect(subprocess).not.toHaveRun(["git", "status"])),
    // @ts-expect-error no such field
    ...failure(() => expect(subprocess).not.toHaveRun([{ argv: [] }])),
  ]).toMatchInlineSnapshot(`
    [
      "toHaveRun takes a list such as [["git", "status"]] or [{ command, args, cwd }], and one of its items is a string. In short, an item is a list of the program and its arguments.",
      "toHaveRun knows no field "argv". The fields are command, args, cwd, env, stdin, time.",
    ]
  `);
});

test("a directory is not mistaken for that of a call which started nothing", ({ subprocess, journal }) => {
  subprocess.command(["git", "ab"], {});
  journal.on(subprocess.runSync).throws(new Error("refused"), { times: 1 });
  expect(() => subprocess.runSync("git", ["a", "b"], { cwd: "/elsewhere" })).toThrow("refused");
  subprocess.runSync("git", ["ab"]);
  expect(subprocess).toHaveRun([{ command: "git", args: ["ab"] }]);
});
