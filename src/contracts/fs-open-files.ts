/** The part of the fs contract that covers handles, descriptors, streams, hard links, `cp`, `watch` and `glob`. */
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { FileSystem } from "../ports/fs.js";

/** `at` gives the path of a name in the case's directory, and leaves its dots and slashes alone. */
export type Check = (fs: FileSystem, at: (name: string) => string) => Promise<void> | void;

export const fails = (work: Promise<unknown>, code: string): Promise<void> => assert.rejects(work, { code });

const globChecks: Record<string, Check> = {
  "glob matches at any depth, less dot files and what is excluded": async (fs, at) => {
    await fs.mkdir(at("a/b"), { recursive: true });
    for (const name of ["one.ts", ".dot.ts", "two.js", "a/b/three.ts"]) await fs.writeFile(at(name), "");
    const cwd = at("");
    const found: string[] = [];
    for await (const path of fs.glob("**/*.ts", { cwd })) found.push(path);
    assert.deepEqual(found.sort(), ["a/b/three.ts", "one.ts"]);
    const exclude = (path: string): boolean => path === "a";
    assert.deepEqual(fs.globSync("**/*.{js,ts}", { cwd, exclude }).sort(), ["one.ts", "two.js"]);
    assert.deepEqual(fs.globSync(["missing/*", "one.ts/*"], { cwd }), []);
  },
};

export const openFileChecks: Record<string, Check> = {
  ...(Number.parseInt(process.versions.node) >= 22 && globChecks),

  "a handle has a position, which a read or write at a given place leaves alone": async (fs, at) => {
    const handle = await fs.open(at("f"), "w+");
    await handle.write("ab");
    await handle.write("Z", 4);
    await handle.writeFile("c");
    const { bytesRead, buffer } = await handle.read(Buffer.alloc(8, "."), 1, 7, 0);
    assert.deepEqual([bytesRead, buffer.toString()], [5, ".abc\0Z.."]);
    assert.equal(await handle.readFile("utf8"), "\0Z");
    await handle.close();
    await fails(handle.stat(), "EBADF");
  },

  "an async read with a null offset keeps its length and position": async (fs, at) => {
    await fs.writeFile(at("f"), "abcdef");
    const handle = await fs.open(at("f"));
    const { buffer } = await handle.read(Buffer.alloc(4, "."), null, 2, 3);
    await handle.close();
    assert.equal(buffer.toString(), "de..");
  },

  "closing a handle waits for the calls that are under way": async (fs, at) => {
    const handle = await fs.open(at("f"), "w");
    await Promise.all([handle.writeFile("text"), handle.close(), handle.close()]);
    assert.deepEqual([handle.fd, await fs.readFile(at("f"), "utf8")], [-1, "text"]);
  },

  "closing a handle waits for what its stream has yet to write": async (fs, at) => {
    const handle = await fs.open(at("f"), "w");
    const stream = handle.createWriteStream();
    for (const chunk of ["one", "two"]) stream.write(chunk);
    await handle.close();
    assert.equal(await fs.readFile(at("f"), "utf8"), "onetwo");
  },

  "a descriptor does only what it was opened for, and outlives its file's name": async (fs, at) => {
    await fs.writeFile(at("f"), "one");
    const [reader, appender] = [fs.openSync(at("f"), "r"), fs.openSync(at("f"), "a")];
    await fs.unlink(at("f"));
    assert.equal(await fs.write(appender, "two"), 3);
    await fails(fs.write(reader, "x"), "EBADF");
    await fails(fs.read(appender, Buffer.alloc(1)), "EBADF");
    assert.deepEqual([fs.readFileSync(reader, "utf8"), (await fs.fstat(reader)).nlink], ["onetwo", 0]);
    fs.closeSync(reader);
    await fs.close(appender);
  },

  "streams copy a file in chunks, and read a range": async (fs, at) => {
    const contents = "0123456789".repeat(20_000);
    await fs.writeFile(at("f"), contents);
    await pipeline(fs.createReadStream(at("f")), fs.createWriteStream(at("g")));
    assert.equal(await fs.readFile(at("g"), "utf8"), contents);
    assert.equal(await text(fs.createReadStream(at("g"), { start: 65_534, end: 65_537 })), "4567");
    await fails(text(fs.createReadStream(at("missing"))), "ENOENT");
  },

  "a handle reads lines, and gives a web stream": async (fs, at) => {
    await fs.writeFile(at("f"), "one\r\ntwo");
    const lines: string[] = [];
    for await (const line of (await fs.open(at("f"))).readLines()) lines.push(line);
    assert.deepEqual(lines, ["one", "two"]);
    const handle = await fs.open(at("f"));
    assert.equal(await text(handle.readableWebStream()), "one\r\ntwo");
    await handle.close();
  },

  "a hard link is a second name for one file": async (fs, at) => {
    await fs.writeFile(at("f"), "one");
    await fs.link(at("f"), at("g"));
    await fails(fs.link(at("f"), at("g")), "EEXIST");
    await fs.appendFile(at("g"), "two");
    assert.deepEqual([await fs.readFile(at("f"), "utf8"), (await fs.stat(at("f"))).nlink], ["onetwo", 2]);
    await fs.unlink(at("f"));
    assert.equal((await fs.stat(at("g"))).nlink, 1);
  },

  "cp copies a tree when asked to, less what its filter refuses": async (fs, at) => {
    await fs.mkdir(at("a/b"), { recursive: true });
    for (const name of ["a/b/keep", "a/skip"]) await fs.writeFile(at(name), name);
    await fails(fs.cp(at("a"), at("c")), "ERR_FS_EISDIR");
    await fails(fs.cp(at("a"), at("a/b/a"), { recursive: true }), "ERR_FS_CP_EINVAL");
    await fs.cp(at("a"), at("c/d"), { recursive: true, filter: async (path) => !path.endsWith("skip") });
    assert.deepEqual(await fs.readdir(at("c"), { recursive: true }), ["d", "d/b", "d/b/keep"]);
  },

  "opendir gives each entry once, and a loop over it closes it": async (fs, at) => {
    for (const name of ["a", "b"]) await fs.writeFile(at(name), "");
    const directory = await fs.opendir(at(""));
    const names: string[] = [];
    for await (const { name } of directory) names.push(name);
    assert.deepEqual(names.sort(), ["a", "b"]);
    assert.throws(() => directory.closeSync(), { code: "ERR_DIR_CLOSED" });
  },

  "watch tells a listener and a loop of a new file, until its signal aborts": async (fs, at) => {
    const controller = new AbortController();
    const { signal } = controller;
    const heard = new Promise((resolve) => fs.watch(at(""), { signal }, (_type, name) => resolve(name)));
    const changes = fs.watch(at(""), { signal });
    const first = changes.next();
    fs.mkdirSync(at("d"));
    assert.deepEqual(
      [await heard, { ...(await first).value }],
      ["d", { eventType: "rename", filename: "d" }],
    );
    controller.abort();
    await fails(changes.next(), "ABORT_ERR");
  },
};
