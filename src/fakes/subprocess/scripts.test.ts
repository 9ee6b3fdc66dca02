import { describe, expect, test } from "../../vitest/index.js";
import { anyArgs, type Argv, type FakeSubprocess, type Journal } from "../index.js";

const outputs = (subprocess: FakeSubprocess, ...lines: string[]) =>
  lines.map((line) => line.split(" ")).map(([command, ...args]) => subprocess.runSync(command!, args).stdout);
const problems = (journal: Journal) =>
  journal.takeProblems().map(({ kind, message }) => `${kind}: ${message}`);

describe("the script rule", () => {
  test("a single reply answers every time, until another takes its place", ({ subprocess }) => {
    subprocess.command(["date"], { stdout: "a" });
    expect(outputs(subprocess, "date", "date")).toEqual(["a", "a"]);
    subprocess.command(["date"], { stdout: "b" });
    expect(outputs(subprocess, "date")).toEqual(["b"]);
  });

  test("a list, or times, is used up in order and goes first, whichever script holds it", ({
    subprocess,
  }) => {
    subprocess.command(["git", "pull"], { stdout: "standing" });
    subprocess.command(["git", anyArgs], [{ stdout: "a" }, () => ({ stdout: "b" })]);
    subprocess.command(["git", anyArgs], { stdout: "c" }, { times: 2 });
    expect(outputs(subprocess, ...Array<string>(5).fill("git pull"))).toEqual([
      "a",
      "b",
      "c",
      "c",
      "standing",
    ]);
  });

  test("a command after its list is a problem", ({ subprocess, journal }) => {
    subprocess.command(["ls"], [{}, {}]);
    expect(() => outputs(subprocess, "ls", "ls", "ls")).toThrow("ran out");
    expect(problems(journal)).toEqual([
      'exhausted: The command ["ls"] came after its script of 2 replies ran out. Add one to the list, or find the extra call.',
    ]);
  });

  test("what is left of a list is a problem", ({ subprocess, journal }) => {
    subprocess.command(["ls", /^-/, anyArgs], [{}]);
    expect(problems(journal)).toEqual([
      expect.stringContaining('unused: The command ["ls", /^-/, anyArgs] has 1 scripted reply left, of 1.'),
    ]);
  });

  test("a script is read when it is given", ({ subprocess }) => {
    const [argv, reply] = [["ls", anyArgs] as [string, typeof anyArgs], { stdout: "a" }];
    subprocess.command(argv, reply);
    argv[0] = reply.stdout = "changed";
    expect(outputs(subprocess, "ls")).toEqual(["a"]);
  });
});

describe("matching", () => {
  test.for<[Argv, string]>([
    [["git", "log", anyArgs], "git log"],
    [["git", "log", anyArgs], "git log -n 1"],
    [["git", /^v\d/g], "git v1"],
    [[expect.stringContaining("bin"), "x"], "/bin/git x"],
    [[anyArgs], "anything at all"],
  ])("script %# answers every time", ([argv, line], { subprocess }) => {
    subprocess.command(argv, { stdout: "ok" });
    expect(outputs(subprocess, line, line)).toEqual(["ok", "ok"]);
  });

  test.for<[Argv, string]>([
    [["git", "push"], "git push --force"],
    [["git", "push"], "git"],
    [["git", "a b"], "git a b"],
    [["git", /a/], "git a a"],
    [["git", /^a/], "git ba"],
    [["git", /.*/, anyArgs], "git"],
    [["git", expect.stringContaining("a")], "git b"],
  ])("script %# does not answer", ([argv, line], { subprocess, journal }) => {
    subprocess.command(argv, {});
    expect(() => outputs(subprocess, line)).toThrow("No script");
    expect(problems(journal)).toHaveLength(1);
  });

  test("the latest script that matches answers, after any list", ({ subprocess }) => {
    subprocess.command(["git", "gc"], [{ stdout: "listed" }]);
    subprocess.command(["git", "log"], { stdout: "overridden" });
    subprocess.command(["git", anyArgs], { stdout: "any" });
    subprocess.command(["git", "show", /./], { stdout: "word" });
    expect(outputs(subprocess, "git log", "git show a", "git gc", "git gc")).toEqual([
      "any",
      "word",
      "listed",
      "any",
    ]);
  });

  test("a misspelt option is refused", ({ subprocess }) => {
    expect(() => subprocess.command(["a"], {}, { time: 1 } as never)).toThrow('cannot have "time"');
  });
});

describe("an unscripted command", () => {
  test("is a problem even if the code catches it", async ({ subprocess, journal }) => {
    await subprocess.run("git", ["status"]).catch(() => {});
    expect(problems(journal)).toEqual([
      'unscripted: No script for the command ["git", "status"]. Add one with subprocess.command(argv, reply).',
    ]);
  });

  test("shows the three closest scripts", ({ subprocess, journal }) => {
    const scripts = [
      ["ls"],
      ["hg", "push", "main"],
      ["git", "gc"],
      ["git", "push", "a", "b"],
      ["git", "push"],
    ];
    for (const argv of scripts) subprocess.command(argv, {});
    expect(() => subprocess.spawn("git", ["push", "main"])).toThrow(
      'Closest: ["git", "push"], ["git", "push", "a", "b"], ["git", "gc"]. Add one',
    );
    expect(problems(journal)).toHaveLength(1);
  });

  test.for([
    [["-H", "X-Api-Key: a/b"], '"-H", "X-Api-Key: ***"'],
    [["-H", "Accept: text/html"], '"-H", "Accept: text/html"'],
    [["-u", "ada:pw", "--user", "ada@example.test:pw"], '"-u", "ada:***", "--user", "ada@example.test:***"'],
    [["-u", "origin", "a:b"], '"-u", "origin", "a:b"'],
    [["-e", "DB_PASS=a b"], '"-e", "DB_PASS=***"'],
    [["--token=a", "next"], '"--token=***", "next"'],
  ] as const)("shows %j as %s", ([args, shown], { subprocess, journal }) => {
    expect(() => subprocess.runSync("tool", args)).toThrow(`["tool", ${shown}]`);
    expect(problems(journal)).toHaveLength(1);
  });

  test("shows no secret", ({ subprocess, journal }) => {
    const args = ["--token", "abc", "--password=abc", "--with-token", "-v", "token", "list", "swordfish"];
    expect(() => subprocess.runSync("gh", args, { env: { GH_TOKEN: "swordfish" } })).toThrow(
      '["gh", "--token", "***", "--password=***", "--with-token", "-v", "token", "list", "***"]',
    );
    expect(problems(journal)).toHaveLength(1);
  });
});

describe("a script that makes no sense is refused", () => {
  test.for<[unknown]>([["git status"], [[]], [["git", 1]], [[anyArgs, "git"]], [[null]]])(
    "argv %#",
    ([argv], { subprocess }) => {
      expect(() => subprocess.command(argv as never, {})).toThrow(
        'subprocess.command takes the program and its arguments as a list, such as ["git", "status"]. ' +
          "Each is a string, a RegExp or an asymmetric matcher, and the last may be anyArgs.",
      );
    },
  );

  test.for<[unknown, string]>([
    [
      "text",
      "A command's reply must be an object, with any of stdout, stderr, exitCode, signal, duration, error.",
    ],
    [[{}, { code: 1 }], 'A command\'s reply cannot have "code".'],
    [{ stdout: 1 }, '"stdout" must be a string or bytes.'],
    [{ exitCode: 256 }, '"exitCode" must be a whole number from 0 to 255.'],
    [{ exitCode: -1 }, '"exitCode" must be'],
    [{ exitCode: 1n }, '"exitCode" must be'],
    [{ signal: "TERM" }, '"signal" must be the name of a signal, such as "SIGTERM".'],
    [{ duration: -1 }, '"duration" must be milliseconds from 0.'],
    [{ duration: "1" }, '"duration" must be'],
    [{ error: "EPERM" }, '"error" must be "ENOENT" or "EACCES" or "ENOTDIR".'],
    [
      { exitCode: 0, signal: "SIGINT" },
      "has an exitCode and a signal. A process ends with one or the other.",
    ],
    [
      { error: "ENOENT", stderr: "" },
      "has an error and other fields. A program that cannot start does nothing else.",
    ],
  ])("reply %#", ([reply, message], { subprocess }) => {
    expect(() => subprocess.command(["ls"], reply as never)).toThrow(message);
  });

  test("a list with times", ({ subprocess }) => {
    expect(() => subprocess.command(["ls"], [{}], { times: 2 })).toThrow(
      "takes a list or `times`, not both.",
    );
  });
});
