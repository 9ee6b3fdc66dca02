import { describe, expect, test } from "../../vitest/index.js";
import { fsErrors } from "./errors.js";

describe("a bad argument is described as Node describes it", () => {
  test.for<[string, unknown, string]>([
    ["an object with no prototype", Object.assign(Object.create(null), { a: 1 }), "[Object: null prototype]"],
    ["a string of 28 letters", "x".repeat(28), `type string ('${"x".repeat(28)}')`],
  ])("%s", ([, recursive, words], { fs }) => {
    expect(() => fs.mkdirSync("/d", { recursive } as never)).toThrow(
      new RegExp(`Received ${words.replace(/[[\]()]/g, "\\$&")}$`),
    );
  });

  test("a mode that is only partly octal", ({ fs }) => {
    expect(() => fs.mkdirSync("/d", "78")).toThrow("must be a 32-bit unsigned integer or an octal string");
  });

  test("a signal that is text", ({ fs }) => {
    expect(() => fs.readFileSync("/f", { signal: "stop" } as never)).toThrow("an instance of AbortSignal");
  });
});

test("a function in place of options is passed over, and xw is wx", ({ fs }) => {
  fs.writeFileSync("/f", "text", { flag: "xw" });
  expect(fs.readFileSync("/f", (() => {}) as never)).toEqual(Buffer.from("text"));
  expect(() => fs.writeFileSync("/f", "", { flag: "xa" })).toThrow("EEXIST");
});

test("realpathSync follows a link with several parts, in their order", ({ fs }) => {
  fs.seed({ "/a/b/c/f": "", "/link": { symlink: "a" } });
  expect(fs.realpathSync("/link/b/c/f")).toBe("/a/b/c/f");
});

test("a directory that is renamed over another takes its place among the links", ({ fs }) => {
  fs.seed({ "/p/a": { directory: true }, "/p/b": { directory: true }, "/p/f": "" });
  fs.renameSync("/p/a", "/p/b");
  fs.unlinkSync("/p/f");
  expect(fs.statSync("/p").nlink).toBe(3);
});

test("a read within a day of the last does not touch atime", async ({ fs, clock }) => {
  fs.writeFileSync("/f", "text");
  await clock.advance(1000);
  fs.readFileSync("/f");
  const read = clock.now();
  await clock.advance(1000);
  fs.readFileSync("/f");
  expect(fs.statSync("/f").atimeMs).toBe(read);
});

test("the limit on text adds up over calls", ({ fs, journal }) => {
  fs.writeFileSync("/f", "");
  fs.truncateSync("/f", 2 ** 29);
  fs.writeFileSync("/g", "one byte too many");
  expect(() => fs.tree()).toThrow("more than 512 MiB of text and listings");
  expect(journal.takeProblems()).toMatchObject([{ kind: "limit" }]);
});

test.for(["close", "fsync", "ftruncate"])("a named failure of %s has no path", (syscall) => {
  expect(fsErrors.ioError("/f", { syscall }).message).toBe(`EIO: i/o error, ${syscall}`);
});

test("seed gives the cause of a failure, with the call that met it", ({ fs }) => {
  fs.seed({ "/d/f": "" });
  const failure = (syscall: string) =>
    expect.objectContaining({ cause: expect.objectContaining({ syscall }) });
  expect(() => fs.seed({ "/d": "" })).toThrow(failure("open"));
  expect(() => fs.seed({ "/d/f/g": "" })).toThrow(failure("open"));
  expect(() => fs.seed({ "/link": { symlink: "" } })).toThrow(failure("symlink"));
});

describe("the timeline", () => {
  test("cuts a path only past 100 characters, and shows bytes by their size", ({ fs, journal }) => {
    const path = `/${"a".repeat(99)}`;
    for (const each of [path, `${path}a`, Buffer.from("/f")]) fs.existsSync(each);
    expect(journal.timeline().split("\n")).toEqual([
      `+0ms  fs.existsSync("${path}") → false`,
      `+0ms  fs.existsSync("${path.slice(0, 59)}…") → false`,
      "+0ms  fs.existsSync(<2 bytes>) → false",
    ]);
  });

  test("shows a mode given as text, what readFileSync gave, and a scripted stat", ({ fs, journal }) => {
    fs.seed({ "/key": "secret" });
    fs.chmodSync("/key", "600");
    fs.readFileSync("/key", "utf8");
    journal.on(fs.statSync).returns({ size: 1 } as never);
    fs.statSync("/key");
    expect(journal.timeline().split("\n")).toEqual([
      '+0ms  fs.chmodSync("/key", "600")',
      '+0ms  fs.readFileSync("/key", "utf8") → <6 bytes>',
      '+0ms  fs.statSync("/key") → { size: 1 }',
    ]);
  });
});

test("a call that takes no signal can be delayed", async ({ fs, journal, clock }) => {
  journal.on(fs.mkdir).delays(5);
  await clock.run(() => fs.mkdir("/d"));
  expect([fs.tree(), clock.monotonic()]).toEqual([{ "/d": { directory: true } }, 5]);
});
