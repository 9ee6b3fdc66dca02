import { constants, Dirent, Stats } from "node:fs";
import { tmpdir } from "node:os";
import { describe, expect, test } from "vitest";
import { Engine } from "../../engine/index.js";
import { createFakePorts } from "../ports.js";
import { createFakeFs, type Files } from "./index.js";

const START = Date.UTC(2030, 0, 1);
const DAY = 86_400_000;

const disk = (files: Files = {}) => createFakePorts({ files }).fs;

/** A fake whose working and home directories the test can change. */
function housed(cwd: string) {
  const env = { cwd, home: "/home/ada" };
  return {
    env,
    fs: createFakeFs(
      new Engine({ now: 0, seed: 1 }),
      () => env.cwd,
      {},
      () => env.home,
    ),
  };
}

describe("seed and tree", () => {
  const files: Files = {
    "/a/b.txt": "\uFEFFtext\r\n\t\u001B[0m",
    "/a/bytes": Buffer.from([1, 2, 3]),
    "/a/empty": { directory: true },
    "/a/latin": Buffer.from([0xe9]),
    "/a/link": { symlink: "../é" },
    "/é": "",
  };

  test("tree gives back what was seeded, in order", () => {
    expect(Object.entries(disk(files).tree())).toEqual(Object.entries(files));
  });

  test("tree of a directory holds only what is under it", () => {
    const fs = disk({ ...files, "/c/d/e": "deep", "/to-c": { symlink: "c" } });
    expect([fs.tree("c/"), fs.tree("/to-c"), fs.tree("/a/empty"), fs.tree("/é")]).toEqual([
      { "/c/d/e": "deep" },
      { "/to-c/d/e": "deep" },
      {},
      { "/é": "" },
    ]);
    expect(() => fs.tree("/z")).toThrow(
      'fs.tree cannot read "/z" (ENOENT). Call fs.tree() to see all that there is.',
    );
  });

  test("seed adds to what is there, and replaces a link without following it", () => {
    const fs = disk({ "/a": "a", "/b": { symlink: "a" }, "/c": "c", "/d/e": "long" });
    fs.chmodSync("/d/e", 0o400);
    fs.seed({ "/b": "b", "/c": { symlink: "a" }, "/d/": { directory: true }, "/d/e": "e" });
    expect(fs.tree()).toEqual({ "/a": "a", "/b": "b", "/c": { symlink: "a" }, "/d/e": "e" });
    expect(fs.statSync("/d/e").mode).toBe(0o100400);
  });

  test("both pass by permissions and the journal, and share no bytes", () => {
    const { fs, journal } = createFakePorts({ files: { "/d": { directory: true } } });
    const bytes = new Uint8Array([1]);
    fs.chmodSync("/d", 0);
    fs.seed({ "/d/e/f": bytes });
    bytes.fill(2);
    (fs.tree("/d/e")["/d/e/f"] as Buffer).fill(3);
    expect(fs.tree()).toEqual({ "/d/e/f": Buffer.from([1]) });
    expect(journal.calls).toHaveLength(1);
    expect(fs.existsSync("/d/e")).toBe(false);
  });

  test.for<[unknown, string]>([
    [new Map(), 'fs.seed takes an object such as { "/a/b.txt": "text" }, and was given Map(0) {}.'],
    [
      { "/ok": "", "/a": { b: { c: "" } } },
      'fs.seed cannot put { b: [Object] } at "/a". Give text, bytes, { directory: true } or { symlink: target }. Paths do not nest, and JSON needs JSON.stringify.',
    ],
    [{ "/a": null }, 'cannot put null at "/a"'],
    [{ "/a": { directory: true, mode: 0 } }, "cannot put"],
    [{ "/a/": "" }, 'fs.seed: "/a/" ends in a slash, so its value must be { directory: true }.'],
    [{ "/d/f/g": "" }, `fs.seed cannot make "/d/f/g": ENOTDIR: not a directory, open '/d/f/g'`],
    [{ "/d": "" }, 'fs.seed cannot make "/d": EISDIR'],
  ])("seed refuses %j, and loses nothing", ([given, message]) => {
    const fs = disk({ "/d/f": "kept" });
    expect(() => fs.seed(given as Files)).toThrow(message);
    expect(fs.tree()).toEqual({ "/d/f": "kept" });
  });
});

describe("the standard directories", () => {
  test("exist, and are listed only once they are used", () => {
    const { fs } = housed("/srv/app");
    expect(fs.readdirSync("/")).toEqual([]);
    expect(["/tmp", "/home/ada", "/srv/app", "/var/x"].map((path) => fs.existsSync(path))).toEqual([
      true,
      true,
      true,
      false,
    ]);
    expect(fs.readdirSync("/")).toEqual(["home", "srv", "tmp"]);
    expect(fs.existsSync(tmpdir())).toBe(true);
    expect(fs.tree()).toEqual({});
  });

  test("show in the tree when the test makes, seeds or moves them", () => {
    const { fs } = housed("/app");
    fs.mkdirSync("/app", 0o770);
    fs.seed({ "/tmp": { directory: true } });
    fs.renameSync("/home/ada", "/moved");
    expect(fs.tree()).toEqual({
      "/app": { directory: true },
      "/moved": { directory: true },
      "/tmp": { directory: true },
    });
    expect(fs.statSync("/app").mode).toBe(0o40750);
    expect(() => fs.mkdirSync("/app")).toThrow("EEXIST");
  });

  test("follow the env, as relative paths do", async () => {
    const { fs, env } = housed("/one");
    fs.seed({ a: "1" });
    await fs.writeFile("b", "1");
    Object.assign(env, { cwd: "/twö", home: "/one/home" });
    await fs.writeFile("b", "2");
    await fs.writeFile("/one/home/c", "3");
    expect(fs.tree()).toEqual({ "/one/a": "1", "/one/b": "1", "/one/home/c": "3", "/twö/b": "2" });
    expect(fs.realpathSync("b")).toBe("/twö/b");
    env.cwd = "/one/a/below";
    expect(() => fs.readdirSync(".")).toThrow("ENOTDIR");
  });

  test("the working directory stays itself when it is moved or removed", () => {
    const { fs } = housed("/app");
    fs.writeFileSync("a", "");
    fs.renameSync("/app", "/moved");
    expect(fs.realpathSync.native("a")).toBe("/moved/a");
    fs.rmSync("/moved", { recursive: true });
    expect(fs.statSync(".").nlink).toBe(0);
    expect(() => fs.realpathSync.native(".")).toThrow("ENOENT");
    expect(() => fs.writeFileSync("a", "")).toThrow("ENOENT");
    expect(() => fs.mkdirSync("./a", { recursive: true })).toThrow("ENOENT");
  });
});

describe("stats", () => {
  const files = { "/d/f": "x".repeat(4097), "/d/sub/f": "", "/d/to": { symlink: "x".repeat(59) } };

  test("are Node's own classes, with every field", () => {
    const fs = disk(files);
    const stats = fs.statSync("/d/f");
    const date = new Date(START);
    expect(stats).toBeInstanceOf(Stats);
    expect(stats).toMatchObject({
      dev: 2049,
      mode: 0o100644,
      nlink: 1,
      uid: 1000,
      gid: 1000,
      rdev: 0,
      blksize: 4096,
      size: 4097,
      blocks: 16,
    });
    expect([stats.atime, stats.mtime, stats.ctime, stats.birthtime]).toEqual([date, date, date, date]);
    expect(fs.statSync("/d")).toMatchObject({ mode: 0o40755, nlink: 3, size: 4096, blocks: 8 });
    expect(fs.lstatSync("/d/to")).toMatchObject({ mode: 0o120777, size: 59, blocks: 0 });
    const entries = fs.readdirSync("/d", { withFileTypes: true });
    expect(entries[0]).toBeInstanceOf(Dirent);
    expect(
      entries.map((entry) => [entry.isFile(), entry.isDirectory(), entry.isSymbolicLink()].indexOf(true)),
    ).toEqual([0, 1, 2]);
  });

  test("come as bigints when asked", () => {
    const stats = createFakePorts({ files, now: 1500 }).fs.statSync("/d/f", { bigint: true });
    expect(stats).toMatchObject({
      size: 4097n,
      mode: 0o100644n,
      birthtimeMs: 1500n,
      ctimeNs: 1_500_000_000n,
    });
    expect([stats.isFile(), stats.isDirectory(), stats.atime]).toEqual([true, false, new Date(1500)]);
  });

  test("an inode number is unique, and moves with its file", () => {
    const fs = disk(files);
    const numbers = ["/", "/d", "/d/f", "/d/sub", "/d/to", "/tmp"].map((path) => fs.lstatSync(path).ino);
    fs.renameSync("/d/sub", "/sub");
    expect(new Set(numbers).size).toBe(6);
    expect([fs.statSync("/sub").ino, fs.statSync("/d").nlink]).toEqual([numbers[3], 2]);
  });

  test.for<[string, (fs: ReturnType<typeof disk>) => unknown, string[]]>([
    ["a write", (fs) => fs.appendFileSync("/d/f", "x"), ["f.mtimeMs", "f.ctimeMs"]],
    ["an empty append", (fs) => fs.appendFileSync("/d/f", ""), []],
    ["a read", (fs) => fs.readFileSync("/d/f"), ["f.atimeMs"]],
    ["a listing", (fs) => fs.readdirSync("/d"), ["d.atimeMs"]],
    ["a copy", (fs) => fs.copyFileSync("/d/f", "/g"), ["f.atimeMs"]],
    ["chmod", (fs) => fs.chmodSync("/d/f", 0o600), ["f.ctimeMs"]],
    ["utimes", (fs) => fs.utimesSync("/d/f", 5, -1), ["f.mtimeMs", "f.ctimeMs"]],
    ["a new entry", (fs) => fs.mkdirSync("/d/new"), ["d.mtimeMs", "d.ctimeMs"]],
    ["a removal", (fs) => fs.unlinkSync("/d/to"), ["d.mtimeMs", "d.ctimeMs"]],
    ["a move away", (fs) => fs.renameSync("/d/to", "/to"), ["d.mtimeMs", "d.ctimeMs"]],
    ["a move over", (fs) => fs.renameSync("/d/sub/f", "/d/f"), ["d.mtimeMs", "d.ctimeMs", "f.ctimeMs"]],
  ])("%s takes its time from the virtual clock", async ([, act, expected]) => {
    const { fs, clock } = createFakePorts({ files });
    await clock.advance(1250);
    act(fs);
    const fields = Object.entries({ d: fs.statSync("/d"), f: fs.statSync("/d/f") }).flatMap(([name, stats]) =>
      Object.entries(stats).map(([key, value]) => [`${name}.${key}`, value]),
    );
    expect(fields.filter(([, value]) => value === START + 1250).map(([key]) => key)).toEqual(expected);
  });

  test("a read is noted only after a change or a day", async () => {
    const { fs, clock } = createFakePorts({ files, now: 0 });
    const readAfter = async (ms: number) => {
      await clock.advance(ms);
      fs.readFileSync("/d/f");
      return fs.statSync("/d/f").atimeMs;
    };
    expect([await readAfter(1), await readAfter(DAY - 1000), await readAfter(1000)]).toEqual([1, 1, DAY + 1]);
    fs.chmodSync("/d/f", 0o600);
    expect(await readAfter(1)).toBe(DAY + 2);
  });

  test.for<[Date | number | string, number]>([
    [new Date(-1500), -1500],
    ["2.5", 2500],
    [2 ** 40, 15_032_385_535_000],
    ["-1e12", -(2 ** 31) * 1000],
  ])("utimes takes %j as %d", ([time, ms]) => {
    const fs = disk(files);
    fs.utimesSync("/d", time, 0);
    expect(fs.statSync("/d")).toMatchObject({ atimeMs: ms, mtimeMs: 0 });
  });

  test("a write drops set-id bits, and a directory hands its group bit down", () => {
    const fs = disk({ "/a": "", "/b": "", "/d/f": "" });
    for (const [path, mode] of Object.entries({ "/a": "6755", "/b": "6644", "/d": "6755" }))
      fs.chmodSync(path, mode);
    for (const path of ["/a", "/b"]) fs.appendFileSync(path, "x");
    fs.mkdirSync("/d/e", "5777");
    expect(["/a", "/b", "/d", "/d/e"].map((path) => fs.statSync(path).mode & 0o7777)).toEqual([
      0o755, 0o2644, 0o6755, 0o3755,
    ]);
  });
});

describe("calls", () => {
  test("an async call takes effect later, with its arguments as they were", async () => {
    const fs = disk();
    const bytes = Buffer.from("abc");
    const writing = fs.writeFile("/f", bytes);
    bytes.fill(0);
    expect(fs.tree()).toEqual({});
    await writing;
    expect(fs.tree()).toEqual({ "/f": "abc" });
  });

  test("a read sees each change", () => {
    const fs = disk({ "/f": "a" });
    const steps = [
      () => {},
      () => fs.appendFileSync("/f", "bc"),
      () => fs.appendFileSync("/f", "d"),
      () => fs.truncateSync("/f", 2),
      () => fs.truncateSync("/f", 3),
      () => fs.appendFileSync("/f", "e"),
    ];
    const seen = steps.map((step) => (step(), fs.readFileSync("/f", "utf8")));
    expect(seen).toEqual(["a", "abc", "abcd", "ab", "ab\0", "ab\0e"]);
    expect(fs.readFileSync("/f", "hex")).toBe("61620065");
  });

  test.for<[string, BufferEncoding | undefined, string]>([
    ["plain", undefined, "plain"],
    ["\uD800", "utf8", "\uFFFD"],
    ["é", "latin1", "\uFFFD"],
  ])("%j written as %s is read as %j", ([text, encoding, expected]) => {
    const fs = disk();
    fs.writeFileSync("/f", text, { encoding });
    expect(fs.readFileSync("/f", "utf8")).toBe(expected);
  });

  test("names are bytes, listed in their order", () => {
    const fs = disk({ "/\u{1F600}": "", "/\uFF5E": "" });
    fs.writeFileSync(Buffer.from([0x2f, 0xff]), "");
    expect(fs.readdirSync("/")).toEqual(["\uFF5E", "\u{1F600}", "\uFFFD"]);
    expect(fs.readdirSync("/", "hex").at(-1)).toBe("ff");
    expect(() => fs.renameSync("/é", "/ö")).toThrow("rename '/é' -> '/ö'");
  });

  test("mkdtemp's names come from the seed, and pass over one that is taken", () => {
    const name = (seed: number, files = {}) => createFakePorts({ seed, files }).fs.mkdtempSync("/tmp/x-");
    expect(name(1)).toBe(name(1));
    expect(new Set([name(1), name(2), name(1, { [name(1)]: "" })]).size).toBe(3);
  });

  test("a stream is written as it comes, until it is aborted", async () => {
    const { fs, clock } = createFakePorts();
    async function* lines() {
      for (;;) yield await clock.sleep(1000).then(() => "line\n");
    }
    const writing = clock.run(() => fs.writeFile("/log", lines(), { signal: clock.timeout(2500) }));
    await expect(writing).rejects.toMatchObject({ code: "ABORT_ERR" });
    expect(fs.tree()).toEqual({ "/log": "line\nline\n" });
  });

  test("only the async reads and writes heed a signal, also while they are delayed", async () => {
    const { fs, clock, journal } = createFakePorts({ files: { "/f": "" } });
    const signal = AbortSignal.abort();
    fs.writeFileSync("/f", "text", { signal });
    expect(fs.readFileSync("/f", { encoding: "utf8", signal } as never)).toBe("text");
    await expect(fs.appendFile("/new", "", { signal } as never)).rejects.toMatchObject({ code: "ABORT_ERR" });
    const controller = new AbortController();
    const reading = fs.readFile("/f", { signal: controller.signal });
    controller.abort();
    await expect(reading).rejects.toMatchObject({ code: "ABORT_ERR" });
    journal.on(fs.writeFile).delays(5000);
    const slow = clock.run(() => fs.writeFile("/f", "", { signal: clock.timeout(10) }));
    await expect(slow).rejects.toMatchObject({ code: "ABORT_ERR" });
    expect([clock.now() - START, fs.tree()]).toEqual([10, { "/f": "text" }]);
  });

  test("a timeline shows paths and sizes, and never contents", async () => {
    const { fs, journal } = createFakePorts({ files: { "/to": { symlink: "." } } });
    const path = `/${"p".repeat(70)}`;
    await fs.writeFile("/key", "hunter2é", undefined);
    fs.appendFileSync("/key", Buffer.from("!"), "utf8");
    await fs.writeFile("/list", ["hunter2"]);
    await fs.readFile("/key", "utf8");
    fs.chmodSync("/key", 0o600);
    fs.truncateSync("/key", 9);
    for (const name of ["/key", "/", "/to"]) fs.lstatSync(name);
    await fs.stat("/to");
    fs.existsSync(path);
    fs.realpathSync.native("/to");
    expect(journal.timeline().replaceAll("+0ms  fs.", "").split("\n")).toEqual([
      'writeFile("/key", <9 bytes>)',
      'appendFileSync("/key", <1 byte>, "utf8")',
      'writeFile("/list", <7 bytes>)',
      'readFile("/key", "utf8") → <10 bytes>',
      'chmodSync("/key", 0o600)',
      'truncateSync("/key", 9)',
      'lstatSync("/key") → file of 9 bytes',
      'lstatSync("/") → directory',
      'lstatSync("/to") → link',
      'stat("/to") → directory',
      `existsSync("${path}") → false`,
      'realpathSync.native("/to") → "/"',
    ]);
  });
});

describe("what is refused", () => {
  const REAL_DISK = "or use the `tempDir` fixture and a real disk";
  const memory = (words: string) =>
    `The fs fake has handled more than ${words}, all of which it keeps in memory. End the loop that does this, ${REAL_DISK} for data this large.`;
  const standard =
    "The fs fake does not model standard input and output. Put them behind a port of your own, with definePort.";
  const flags = (octal: string) =>
    `The fs fake does not model the open flags 0o${octal}. Use a string such as "wx", or Linux's values.`;

  test.for<[string, (fs: ReturnType<typeof disk>) => unknown, string, string]>([
    ["standard input", (fs) => fs.readFileSync(0), "unsupported", standard],
    ["O_DIRECT", (fs) => fs.readFile("/f", { flag: 0o40000 }), "unsupported", flags("40000")],
    ["two access modes", (fs) => fs.readFile("/f", { flag: 3 }), "unsupported", flags("3")],
    ["copying a vast hole", (fs) => fs.copyFile("/vast", "/f"), "limit", memory("2 GiB of data")],
    ["showing it", (fs) => fs.tree(), "limit", memory("512 MiB of text and listings")],
    ["too much text", (fs) => fs.readFile("/large", "utf8"), "limit", memory("512 MiB of text and listings")],
    [
      "an endless stream",
      (fs) => fs.writeFile("/f", Array(11).fill("x")),
      "limit",
      "The fs fake was given a stream that does not seem to end. End it, or raise `limits.calls`.",
    ],
    [
      "links that loop twice",
      (fs) => fs.readdir("/d", { recursive: true }),
      "limit",
      'A recursive readdir of "/d" keeps finding the same files through links that loop. On a real disk it would run out of memory. Remove the loop, or walk the tree without following links.',
    ],
  ])("%s is a problem", { timeout: 60_000 }, async ([, act, kind, message]) => {
    const files = { "/f": "", "/large": "", "/vast": "", "/d/a": { symlink: "." }, "/d/b": { symlink: "." } };
    const { fs, journal } = createFakePorts({ files, limits: { calls: 10 } });
    fs.truncateSync("/large", 2 ** 30);
    fs.truncateSync("/vast", 2 ** 40);
    await expect(async () => act(fs)).rejects.toThrow(message);
    expect(journal.takeProblems()).toMatchObject([{ kind, message }]);
  });

  test("a sparse file takes no memory, and is too large to read", () => {
    const fs = disk({ "/f": "" });
    fs.truncateSync("/f", 2 ** 31);
    expect(() => fs.readFileSync("/f", { flag: constants.O_SYNC as never })).toThrow(
      expect.objectContaining({
        code: "ERR_FS_FILE_TOO_LARGE",
        message: "File size (2147483648) is greater than 2 GiB",
      }),
    );
  });

  test("one link that loops is listed 41 deep, as on a disk", () => {
    expect(disk({ "/d/a": { symlink: "." } }).readdirSync("/d", { recursive: true })).toHaveLength(41);
  });
});

test("100,000 files in a directory and 100,000 appends to a file fit", { timeout: 120_000 }, () => {
  const fs = disk({ "/d": { directory: true } });
  for (let n = 0; n < 100_000; n++) {
    fs.writeFileSync(`/d/${n}`, "");
    fs.appendFileSync("/log", "0123456789");
  }
  expect([fs.readdirSync("/d", { recursive: true }).length, fs.statSync("/log").size]).toEqual([
    100_000, 1_000_000,
  ]);
});
