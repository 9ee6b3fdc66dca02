import { once } from "node:events";
import { Dir, ReadStream } from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { runInNewContext } from "node:vm";
import { describe, expect } from "vitest";
import { engineOf } from "../../engine/index.js";
import { test } from "../../vitest/index.js";
import { fsErrors } from "./errors.js";

describe("callbacks", () => {
  test.for(["readdir", "stat", "exists", "close", "createReadStream"])(
    "one given to %s is refused at once, and is a problem",
    (method, { fs, journal }) => {
      const message = `fs.${method} was given a callback, which it would never call.`;
      expect(() => Reflect.apply(fs[method as "stat"], fs, ["/", () => {}])).toThrow(message);
      expect(journal.takeProblems()).toMatchObject([{ kind: "unsupported" }]);
    },
  );
});

describe("handles and streams", () => {
  test("their calls are on the timeline by file and size, and the journal keeps no bytes", async ({
    fs,
    journal,
  }) => {
    const handle = await fs.open("/key", "w+", 0o600);
    await handle.write(Buffer.from("hunter2"));
    await handle.writeFile("hunter2");
    await handle.read(Buffer.alloc(99), 0, 99, 0);
    await handle.close();
    expect(journal.timeline().replaceAll("+0ms  fs.", "").split("\n")).toEqual([
      'open("/key", "w+", 0o600)',
      'write(<open "/key">, <7 bytes>) → 7',
      'writeFile(<open "/key">, <7 bytes>)',
      'read(<open "/key">, <99 bytes>, 0, 99, 0) → 14',
      'close(<open "/key">)',
    ]);
    expect(engineOf(journal)!.bytesKept).toBe(0);
  });

  test("a script on write fails a stream, which then closes its file", async ({ fs, journal }) => {
    journal.on(fs.write).rejects(fsErrors.diskFull());
    const stream = fs.createWriteStream("/f").end("text");
    const [error] = await once(stream, "error");
    expect([error.code, stream.closed, fs.tree()]).toEqual(["ENOSPC", true, { "/f": "" }]);
  });

  test("what a stream does by itself is no missing await, and a write is", async ({ fs, journal }) => {
    fs.seed({ "/f": "one, two, three" });
    for await (const _ of fs.createReadStream("/f", { highWaterMark: 2 })) break;
    fs.createReadStream("/f");
    expect(journal.takeProblems()).toEqual([]);
    const writing = (await fs.open("/g", "w")).write("text");
    expect(journal.takeProblems()).toMatchObject([{ kind: "in-flight" }]);
    await writing;
  });

  test("closing a handle ends its stream, and a stream may leave its handle open", async ({ fs }) => {
    fs.seed({ "/f": "text" });
    const handle = await fs.open("/f");
    expect(await text(fs.createReadStream("", { fd: handle, start: 1, autoClose: false }))).toBe("ext");
    const stream = handle.createReadStream();
    await handle[Symbol.asyncDispose]();
    expect([stream.destroyed, stream instanceof ReadStream, handle.fd]).toEqual([true, true, -1]);
  });

  test("as in Node, a handle does not close while a finished stream still has it", async ({
    fs,
    journal,
  }) => {
    const handle = await fs.open("/f", "w");
    const stream = handle.createWriteStream({ autoClose: false });
    await pipeline(["text"], stream);
    const closing = handle.close();
    expect((await handle.stat()).size).toBe(4);
    expect(engineOf(journal)!.waits()).toEqual([expect.stringContaining("call stream.destroy() first")]);
    stream.destroy();
    await closing;
    expect([handle.fd, engineOf(journal)!.waits()]).toEqual([-1, []]);
  });

  test("a write far beyond the end takes no memory, and the hole reads as zeros", ({ fs }) => {
    const fd = fs.openSync("/f", "w+");
    fs.writeSync(fd, "end", 2 ** 40);
    const bytes = Buffer.alloc(9, "?");
    expect([fs.readSync(fd, bytes, 0, 9, 2 ** 40 - 2), bytes.toString()]).toEqual([5, "\0\0end????"]);
  });

  test("bytes from another realm, as under jsdom, are ordinary bytes", async ({ fs }) => {
    const foreign = (...bytes: number[]) => runInNewContext("Uint8Array.from(bytes)", { bytes });
    fs.seed({ "/f": foreign(97) });
    await fs.appendFile(foreign(47, 102), foreign(98));
    const [handle, target] = [await fs.open("/f", "a+"), foreign(0, 0, 0, 0)];
    await handle.write(foreign(99));
    await pipeline([foreign(100)], fs.createWriteStream("/f", { flags: "a" }));
    await handle.read(target, 0, 4, 0);
    expect([...target]).toEqual([97, 98, 99, 100]);
  });

  test("writing no text empties a file at once", ({ fs }) => {
    fs.seed({ "/f": "old" });
    expect([fs.writeFileSync("/f", ""), fs.tree()]).toEqual([undefined, { "/f": "" }]);
  });

  test("a Dir is Node's class, and takes callbacks", async ({ fs }) => {
    fs.seed({ "/d/a": "" });
    const directory = fs.opendirSync("/d");
    const entry = await new Promise((done) => directory.read((_error, one) => done(one?.name)));
    directory[Symbol.dispose]();
    const error = await new Promise((done) => directory.close(done));
    expect([directory instanceof Dir, entry, error]).toMatchObject([true, "a", { code: "ERR_DIR_CLOSED" }]);
  });
});

describe("watch", () => {
  test("a recursive watcher hears of new directories, and of what a test seeds", async ({ fs }) => {
    fs.mkdirSync("/app");
    const events: string[] = [];
    fs.watch("/app", { recursive: true }, (type, name) => events.push(`${type} ${name}`));
    fs.seed({ "/app/a/b": "text", "/other": "" });
    await fs.exists("/");
    expect(events).toEqual(["rename a", "rename a/b", "change a/b"]);
  });

  test("leaving a loop closes its watcher, which then hears nothing", async ({ fs }) => {
    const watcher = fs.watch("/tmp");
    const writing = fs.writeFile("/tmp/f", "text");
    for await (const _ of watcher) break;
    const events: string[] = [];
    watcher.on("change", (type) => events.push(type));
    await Promise.all([writing, fs.rm("/tmp/f"), once(watcher, "close")]);
    expect(events).toEqual([]);
  });

  test("a listener that throws is a problem", async ({ fs, journal }) => {
    fs.watch("/tmp", () => expect.unreachable("in the listener"));
    fs.mkdirSync("/tmp/d");
    await fs.exists("/");
    expect(journal.takeProblems()).toMatchObject([{ kind: "threw" }]);
  });
});

describe("the hint about path.resolve", () => {
  test("is given for a path that is missing under the real working directory", async ({ fs, journal }) => {
    fs.seed({ "config.json": "{}" });
    await fs.readFile("/elsewhere").catch(() => {});
    expect(engineOf(journal)!.hints()).toEqual([]);
    await fs.readFile(resolve("config.json")).catch(() => {});
    expect(engineOf(journal)!.hints()).toEqual([
      expect.stringContaining('path.resolve and process.cwd() do not follow the fake one, which is "/"'),
    ]);
  });

  test("is given when exists finds nothing, unless the two directories are one", ({ fs, env, journal }) => {
    fs.existsSync(resolve("config.json"));
    expect(engineOf(journal)!.hints()).toHaveLength(1);
    env.set({ cwd: process.cwd() });
    expect(engineOf(journal)!.hints()).toEqual([]);
  });
});
