import { text } from "node:stream/consumers";
import { describe, expect, test } from "../../vitest/index.js";
import type { Journal, Program } from "../index.js";

const KILLED = { exitCode: null, signal: "SIGKILL" };
const problems = (journal: Journal) =>
  journal.takeProblems().map(({ kind, message }) => `${kind}: ${message}`);

describe("a program", () => {
  test("that is killed straight after spawn does nothing", async ({ subprocess }) => {
    subprocess.command(["job"], { stdout: "work" });
    const child = subprocess.spawn("job");
    child.kill();
    expect([await text(child.stdout), await child.exited]).toEqual([
      "",
      { exitCode: null, signal: "SIGTERM" },
    ]);
  });

  test("that passes maxBuffer is read up to the limit, with no gap", async ({ subprocess }) => {
    subprocess.command(["job"], (_command, { stdout, on, exit }) => {
      on("SIGTERM", () => {
        stdout.write("bye");
        exit();
      });
      return { stdout: "12345", duration: Infinity };
    });
    const pieces = subprocess.spawn("job", [], { maxBuffer: 4 }).stdout[Symbol.asyncIterator]();
    expect((await pieces.next()).value).toBe("1234");
    await expect(pieces.next()).rejects.toThrow("job printed more than maxBuffer allows");
  });

  test("does nothing after its exit", async ({ subprocess, clock }) => {
    const late: string[] = [];
    subprocess.command(["job"], async (_command, { exit, stdout, stdin, sleep }) => {
      exit(4);
      stdout.write("late");
      void sleep(1).then(() => late.push("slept"));
      for await (const piece of stdin) late.push(piece);
      late.push("read");
    });
    const child = subprocess.spawn("job", [], { stdin: "input" });
    await clock.advance(10);
    expect([await child.exited, await text(child.stdout), late]).toEqual([
      { exitCode: 4, signal: null },
      "",
      [],
    ]);
  });

  test("hears only the signals that it catches, and only while it runs", async ({ subprocess }) => {
    const heard: string[] = [];
    subprocess.command(["job"], (_command, program) => {
      for (const signal of ["SIGHUP", "SIGWINCH", "SIGTSTP"] as const)
        program.on(signal, () => heard.push(signal));
      return { stdout: "ready", duration: Infinity };
    });
    const child = subprocess.spawn("job");
    await child.stdout[Symbol.asyncIterator]().next();
    const signals = ["SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH", "SIGTSTP", "SIGKILL", "SIGHUP"] as const;
    for (const signal of signals) child.kill(signal);
    await child.stdin.write("");
    expect([await child.exited, heard]).toEqual([KILLED, ["SIGWINCH", "SIGTSTP"]]);
  });

  test.for<[string, (command: unknown, program: Program) => never | void | Promise<void>]>([
    [
      "Error: boom",
      () => {
        throw new Error("boom");
      },
    ],
    ["Error: later", () => Promise.reject(new Error("later"))],
    ["TypeError: A command's reply must be an object", () => "text" as never],
    ["TypeError: A program cannot catch SIGKILL.", (_command, { on }) => on("SIGKILL", () => {})],
    ["TypeError: A program cannot catch SIGSTOP.", (_command, { on }) => on("SIGSTOP", () => {})],
    ["TypeError: A program cannot catch TERM.", (_command, { on }) => on("TERM" as never, () => {})],
  ])("that throws %s is a problem", async ([message, handler], { subprocess, journal }) => {
    subprocess.command(["job", "a"], handler);
    await expect(subprocess.run("job", ["a"])).rejects.toThrow(message);
    expect(problems(journal)).toEqual([
      expect.stringContaining(`threw: The reply to ["job", "a"] threw: ${message}`),
    ]);
  });

  test.for(["SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"] as const)(
    "cannot be suspended by %s",
    async (signal, { subprocess, journal }) => {
      subprocess.command(["job"], { duration: Infinity });
      const child = subprocess.spawn("job");
      child.kill(signal);
      await expect(child.exited).rejects.toThrow("not modelled");
      expect(problems(journal)).toEqual([
        `unsupported: The command ["job"] was sent ${signal}. Suspending a process is not modelled.`,
      ]);
    },
  );

  test.for([
    {
      reply: async () => ({}),
      complaint: "has an async reply, which runSync cannot wait for. Use `duration`.",
    },
    {
      reply: { duration: Infinity },
      complaint: "never ends, so runSync would block for ever. Give it a timeout.",
    },
  ])("under runSync is a problem if it $complaint", ({ reply, complaint }, { subprocess, journal }) => {
    subprocess.command(["job"], reply);
    expect(() => subprocess.runSync("job")).toThrow(complaint);
    expect(problems(journal)).toEqual([`unsupported: The command ["job"] ${complaint}`]);
  });
});
