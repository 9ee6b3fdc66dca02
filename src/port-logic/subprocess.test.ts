import { getEventListeners } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "../vitest/index.js";
import { toLaunch } from "./subprocess.js";

describe("an option", () => {
  test.for([
    { timeout: 0 },
    { timeout: 2 ** 31 - 1 },
    { maxBuffer: 1 },
    { extendEnv: false },
    { encoding: "utf8" },
  ] as const)("may be %j", (options) => {
    expect(toLaunch("run", "ls", [], options)).toMatchObject(options);
  });

  test.for([
    [{ timeout: "5" }, "milliseconds from 0"],
    [{ extendEnv: "no" }, "true or false"],
    [{ cwd: 1 }, "a path"],
  ] as const)("may not be %j", ([options, wanted]) => {
    expect(() => toLaunch("run", "ls", [], options as never)).toThrow(wanted);
  });

  test("that is an empty cwd counts as none, for runSync as for run", () => {
    expect(toLaunch("runSync", "ls", [], { cwd: "" })).toMatchObject({ cwd: undefined, hasOwnCwd: false });
  });

  test("that only an async call can honour is refused by runSync", () => {
    expect(() => toLaunch("runSync", "ls", [], { killSignal: "SIGKILL" })).toThrow("killSignal");
  });
});

describe("a program's input", () => {
  test("is ended for it by run, and by a spawn that was given it", async ({ subprocess }) => {
    subprocess.command(["cat"], async (_command, { stdin }) => ({ stdout: await text(stdin) }));
    expect((await subprocess.run("cat")).stdout).toBe("");
    expect(await text(subprocess.spawn("cat", [], { stdin: "given" }).stdout)).toBe("given");
  });

  test("takes only text or bytes, and nothing after its end", async ({ subprocess }) => {
    subprocess.command(["cat"], {});
    const { stdin, exited } = subprocess.spawn("cat");
    expect(() => stdin.write(1 as never)).toThrow("stdin.write takes a string or bytes.");
    stdin.end();
    expect(() => stdin.write("late")).toThrow("write after end");
    await exited;
  });
});

test("maxBuffer counts both streams together", async ({ subprocess }) => {
  subprocess.command(["job"], (_command, { stdout, stderr }) => {
    stderr.write("abc");
    stdout.write("abc");
  });
  await expect(subprocess.run("job", [], { maxBuffer: 5 })).rejects.toMatchObject({
    stdout: "ab",
    stderr: "abc",
  });
});

test("the first reason to stop a program is the one reported", async ({ subprocess, clock }) => {
  subprocess.command(["job"], (_command, { on }) => (on("SIGTERM", () => {}), { duration: 50 }));
  const running = clock.run(() => subprocess.run("job", [], { timeout: 10, signal: clock.timeout(20) }));
  await expect(running).rejects.toMatchObject({ code: "ETIMEDOUT" });
});

test("a spawned program that timed out leaves its output in its stream", async ({ subprocess, clock }) => {
  subprocess.command(["job"], { stdout: "so far", duration: Infinity });
  const child = subprocess.spawn("job", [], { timeout: 10 });
  await expect(clock.run(() => child.exited)).rejects.toThrow("ETIMEDOUT");
  expect((await child.stdout[Symbol.asyncIterator]().next()).value).toBe("so far");
});

test("a signal keeps no listener once its program has ended", async ({ subprocess }) => {
  const { signal } = new AbortController();
  subprocess.command(["job"], {});
  await subprocess.run("job", [], { signal });
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("kill names a signal that does not exist", async ({ subprocess }) => {
  subprocess.command(["job"], {});
  const child = subprocess.spawn("job");
  expect(() => child.kill("SIGNOPE" as never)).toThrow("Unknown signal: SIGNOPE");
  await child.exited;
});
