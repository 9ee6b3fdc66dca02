import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import type { FileSystem } from "../ports/fs.js";
import { type Contract, defineContract } from "./contract.js";
import { type Check, fails, openFileChecks } from "./fs-open-files.js";
import { fsErrorSchema, statsSchema } from "./fs-schemas.js";

export { fsErrorSchema, statsSchema };

/** A file system, and the real path of an empty directory in it that the case may fill. */
export interface FsSubject {
  readonly fs: FileSystem;
  readonly directory: string;
}

const permissions = async (fs: FileSystem, path: string): Promise<number> =>
  (await fs.stat(path)).mode & 0o777;

const checks: Record<string, Check> = {
  "reads back text and bytes, in any encoding": async (fs, at) => {
    await fs.writeFile(at("f"), "é");
    await fs.appendFile(at("f"), "00ff", "hex");
    assert.deepEqual(await fs.readFile(at("f")), Buffer.from([0xc3, 0xa9, 0, 0xff]));
    assert.equal(await fs.readFile(at("f"), "base64"), "w6kA/w==");
  },

  "the sync twins act on the same files": async (fs, at) => {
    fs.mkdirSync(at("d"));
    fs.writeFileSync(at("d/f"), "text");
    await fs.rename(at("d/f"), at("d/g"));
    assert.deepEqual(fs.readdirSync(at("d")), ["g"]);
    assert.equal(fs.readFileSync(at("d/g"), "utf8"), "text");
  },

  "a file shares no memory with its writer or reader": (fs, at) => {
    const bytes = Buffer.from("abc");
    fs.writeFileSync(at("f"), bytes);
    bytes.fill(0);
    fs.readFileSync(at("f")).fill(0);
    assert.equal(fs.readFileSync(at("f"), "utf8"), "abc");
  },

  "takes URL and Buffer paths, and writes from an iterable": async (fs, at) => {
    await fs.writeFile(pathToFileURL(at("a b")), ["one", Buffer.from("two")]);
    assert.equal(await fs.readFile(Buffer.from(at("a b")), "utf8"), "onetwo");
  },

  "flags decide whether a write creates, replaces or overwrites": async (fs, at) => {
    await fails(fs.writeFile(at("f"), "x", { flag: "r+" }), "ENOENT");
    await fs.writeFile(at("f"), "hello", { flag: "wx" });
    await fails(fs.writeFile(at("f"), "x", { flag: "wx" }), "EEXIST");
    await fs.writeFile(at("f"), "J", { flag: "r+" });
    assert.equal(await fs.readFile(at("f"), "utf8"), "Jello");
  },

  "an error has its code, number, system call and paths": async (fs, at) => {
    const error = (await fs.rename(at("x"), at("y")).catch((thrown: unknown) => thrown)) as Error;
    assert.deepEqual(fsErrorSchema.parse({ ...error }), {
      errno: -2,
      code: "ENOENT",
      syscall: "rename",
      path: at("x"),
      dest: at("y"),
    });
    assert.equal(error.message, `ENOENT: no such file or directory, rename '${at("x")}' -> '${at("y")}'`);
  },

  "bad data or a bad path is refused, and nothing is made": async (fs, at) => {
    await fails(fs.writeFile(at("f"), { a: 1 } as never), "ERR_INVALID_ARG_TYPE");
    await fails(fs.writeFile(at("f\0"), ""), "ERR_INVALID_ARG_VALUE");
    await fails(fs.writeFile(at("n".repeat(256)), ""), "ENAMETOOLONG");
    assert.deepEqual(await fs.readdir(at("")), []);
  },

  "a path is followed a name at a time": async (fs, at) => {
    await fs.mkdir(at("d/e"), { recursive: true });
    await fs.writeFile(at("d/f"), "text");
    await fs.symlink("d/e", at("link"));
    assert.equal(await fs.readFile(at("link/../f"), "utf8"), "text");
    await fails(fs.readFile(at("d/missing/../f")), "ENOENT");
    await fails(fs.readFile(at("d/f/")), "ENOTDIR");
  },

  "stat follows a link, and lstat and readlink do not": async (fs, at) => {
    await fs.symlink("f", at("link"));
    assert.deepEqual([await fs.exists(at("link")), fs.existsSync(at("link"))], [false, false]);
    await fs.writeFile(at("link"), "text");
    assert.equal(await fs.exists(at("link")), true);
    assert.equal((await fs.stat(at("link"))).isFile(), true);
    assert.equal((await fs.lstat(at("link"))).isSymbolicLink(), true);
    assert.equal(await fs.readlink(at("link")), "f");
    const real = [
      await fs.realpath(at("link")),
      fs.realpathSync(at("link")),
      fs.realpathSync.native(at("link")),
    ];
    assert.deepEqual(real, [at("f"), at("f"), at("f")]);
  },

  "a loop of links is ELOOP": async (fs, at) => {
    await fs.symlink("loop", at("loop"));
    await fails(fs.stat(at("loop")), "ELOOP");
  },

  "stats are complete, and utimes sets their times": async (fs, at) => {
    await fs.writeFile(at("f"), "é");
    await fs.utimes(at("f"), 1.5, new Date(86_400_000));
    const stats = await fs.stat(at("f"));
    const { atime, mtime, ctime, birthtime } = stats;
    statsSchema.parse(Object.assign({ atime, mtime, ctime, birthtime }, stats));
    assert.deepEqual([stats.size, stats.atimeMs, mtime], [2, 1500, new Date(86_400_000)]);
    assert.equal((await fs.stat(at("f"), { bigint: true })).atimeNs, 1_500_000_000n);
  },

  "recursive mkdir gives the first directory that it made": async (fs, at) => {
    await fails(fs.mkdir(at("a/b")), "ENOENT");
    assert.equal(await fs.mkdir(at("a/b"), { recursive: true }), at("a"));
    assert.equal(await fs.mkdir(at("a/b"), { recursive: true }), undefined);
    await fails(fs.mkdir(at("a/b")), "EEXIST");
  },

  "mkdtemp makes a private directory with a new name each time": async (fs, at) => {
    const first = await fs.mkdtemp(at("job-"));
    assert.match(first.slice(at("").length), /^job-[a-zA-Z\d]{6}$/);
    assert.notEqual(await fs.mkdtemp(at("job-")), first);
    assert.equal(await permissions(fs, first), 0o700);
  },

  "readdir lists in order, with types, and recursively": async (fs, at) => {
    await fs.mkdir(at("b"));
    for (const name of ["b/c", "a", "Z"]) await fs.writeFile(at(name), "");
    assert.deepEqual(await fs.readdir(at(""), { recursive: true }), ["Z", "a", "b", "b/c"]);
    const [entry] = await fs.readdir(at("b"), { withFileTypes: true });
    assert.deepEqual([entry?.name, entry?.parentPath, entry?.isFile()], ["c", at("b"), true]);
  },

  "rename replaces a file, and refuses each mismatch with its own code": async (fs, at) => {
    await fs.mkdir(at("full/inner"), { recursive: true });
    await fs.mkdir(at("empty"));
    for (const name of ["f", "g"]) await fs.writeFile(at(name), name);
    await fails(fs.rename(at("f"), at("empty")), "EISDIR");
    await fails(fs.rename(at("empty"), at("f")), "ENOTDIR");
    await fails(fs.rename(at("empty"), at("full")), "ENOTEMPTY");
    await fs.rename(at("f"), at("g"));
    assert.deepEqual([await fs.exists(at("f")), await fs.readFile(at("g"), "utf8")], [false, "f"]);
  },

  "a directory cannot be moved into its own child": async (fs, at) => {
    await fs.mkdir(at("a/b"), { recursive: true });
    await fails(fs.rename(at("a"), at("a/b/a")), "EINVAL");
    assert.deepEqual(await fs.readdir(at(""), { recursive: true }), ["a", "a/b"]);
  },

  "rm of a link to a directory leaves the directory": async (fs, at) => {
    await fs.mkdir(at("a/b"), { recursive: true });
    await fs.symlink("a", at("link"));
    await fs.rm(at("link"), { recursive: true });
    assert.deepEqual(await fs.readdir(at(""), { recursive: true }), ["a", "a/b"]);
  },

  "each way of removing takes only what it is for": async (fs, at) => {
    await fs.mkdir(at("d"));
    await fs.writeFile(at("d/f"), "");
    await fails(fs.rm(at("d")), "ERR_FS_EISDIR");
    await fails(fs.rmdir(at("d")), "ENOTEMPTY");
    await fails(fs.rmdir(at("d/f")), "ENOTDIR");
    await fs.rm(at("d"), { recursive: true });
    await fails(fs.unlink(at("d")), "ENOENT");
    await fails(fs.rm(at("d")), "ENOENT");
    await fs.rm(at("d"), { force: true });
  },

  "copyFile copies the contents and the mode, and truncate changes the copy alone": async (fs, at) => {
    await fs.writeFile(at("f"), "abc", { mode: 0o700 });
    await fs.copyFile(at("f"), at("g"));
    await fails(fs.copyFile(at("f"), at("g"), 1), "EEXIST");
    await fs.truncate(at("g"), 1);
    await fs.truncate(at("g"), 2);
    assert.deepEqual(
      [await fs.readFile(at("f"), "utf8"), await fs.readFile(at("g"), "utf8")],
      ["abc", "a\0"],
    );
    assert.equal(await permissions(fs, at("g")), 0o700);
  },

  "a write aborted beforehand touches nothing": async (fs, at) => {
    const signal = AbortSignal.abort("stop");
    const expected = { name: "AbortError", code: "ABORT_ERR", cause: "stop" };
    await assert.rejects(fs.writeFile(at("f"), "text", { signal }), expected);
    await assert.rejects(fs.readFile(at("f"), { signal }), expected);
    assert.equal(await fs.exists(at("f")), false);
  },

  "a flushed write aborted once it has begun leaves the file empty": async (fs, at) => {
    const controller = new AbortController();
    await fs.writeFile(at("f"), "old");
    const writing = fs.writeFile(at("f"), "new", { signal: controller.signal, flush: true });
    controller.abort();
    await fails(writing, "ABORT_ERR");
    assert.equal(await fs.readFile(at("f"), "utf8"), "");
  },

  "every method works detached": async ({ writeFile, readFileSync, exists }, at) => {
    await writeFile(at("f"), "text");
    assert.deepEqual([readFileSync(at("f"), "utf8"), await exists(at("f"))], ["text", true]);
  },
};

const permissionChecks: Record<string, Check> = {
  "the umask applies to what is made, and not to chmod": async (fs, at) => {
    await fs.writeFile(at("f"), "");
    await fs.mkdir(at("d"));
    assert.deepEqual([await permissions(fs, at("f")), await permissions(fs, at("d"))], [0o644, 0o755]);
    await fs.chmod(at("f"), 0o666);
    assert.equal(await permissions(fs, at("f")), 0o666);
  },

  "a file's mode decides reading and writing, and not removing": async (fs, at) => {
    await fs.writeFile(at("f"), "text", { mode: 0o400 });
    await fails(fs.writeFile(at("f"), ""), "EACCES");
    await fails(fs.access(at("f"), 2), "EACCES");
    await fs.access(at("f"), 4);
    await fs.chmod(at("f"), 0o200);
    await fails(fs.readFile(at("f")), "EACCES");
    await fs.unlink(at("f"));
  },

  "a directory's mode decides changing, listing and entering it": async (fs, at) => {
    await fs.mkdir(at("d"));
    await fs.writeFile(at("d/f"), "");
    await fs.chmod(at("d"), 0o500);
    await fails(fs.writeFile(at("d/g"), ""), "EACCES");
    await fails(fs.unlink(at("d/f")), "EACCES");
    await fs.chmod(at("d"), 0o300);
    await fails(fs.readdir(at("d")), "EACCES");
    await fs.chmod(at("d"), 0o600);
    await fails(fs.stat(at("d/f")), "EACCES");
    await fs.chmod(at("d"), 0o700);
  },
};

function contractOf(cases: Record<string, Check>): Contract<FsSubject> {
  const bind =
    (check: Check) =>
    ({ fs, directory }: FsSubject) =>
      check(fs, (name) => `${directory}/${name}`);
  return defineContract(
    Object.fromEntries(Object.entries(cases).map(([name, check]) => [name, bind(check)])),
  );
}

/** What every POSIX file system does, whoever runs it. */
export const fsContract: Contract<FsSubject> = contractOf({ ...checks, ...openFileChecks });

/** What permissions do. On a real disk, run it as an ordinary user with umask 022: root is never refused. */
export const fsPermissionsContract: Contract<FsSubject> = contractOf(permissionChecks);
