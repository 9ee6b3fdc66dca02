import { constants } from "node:fs";
import { describe, expect, test } from "vitest";
import { Engine } from "../../engine/index.js";
import { createFakeFs, type FakeFileSystem, type Files } from "./index.js";

const FILES: Files = {
  "/d/f": "inner",
  "/d/sub/g": "deep",
  "/dangling": { symlink: "new" },
  "/empty": { directory: true },
  "/f": "text",
  "/locked/f": "",
  "/loop": { symlink: "loop" },
  "/ro/f": "",
  "/ro/sub": { directory: true },
  "/to-d": { symlink: "/d" },
  "/to-f": { symlink: "f" },
  "/to-sub": { symlink: "d/sub" },
};
const LONG = `/${"n".repeat(256)}`;
const { O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_TRUNC, O_WRONLY } = constants;
const recursive = true;
const force = true;

/** The fake as it is on a release of Node, whichever one runs the tests. */
function disk(node = 20) {
  const versions = { node: `${node}.0.0`, uv: node < 22 ? "1.46.0" : "1.52.0" };
  const fs = createFakeFs(new Engine({ now: 0, seed: 1 }), () => "/", FILES, undefined, undefined, versions);
  fs.chmodSync("/locked", 0);
  fs.chmodSync("/ro", 0o555);
  return fs;
}

type Row = [method: keyof FakeFileSystem, args: unknown[], expected: unknown];

const call = async (fs: FakeFileSystem, method: string, args: unknown[]) =>
  (fs[method as "exists"] as (...args: unknown[]) => unknown)(...args);
const twins = (rows: Row[]) =>
  rows.flatMap(
    ([method, ...rest]) =>
      [
        [method, ...rest],
        [`${method}Sync`, ...rest],
      ] as Row[],
  );
const failure = (work: Promise<unknown>) =>
  work.then(
    () => "no error",
    (error) => `${error.code} ${error.syscall}`,
  );

/** What differs from FILES, with null for what has gone. */
function changes(fs: FakeFileSystem) {
  const tree = fs.tree();
  const paths = Object.keys({ ...FILES, ...tree }).filter(
    (path) => JSON.stringify(tree[path]) !== JSON.stringify(FILES[path]),
  );
  return Object.fromEntries(paths.map((path) => [path, tree[path] ?? null]));
}

// oxfmt-ignore
test.for<Row>([
  ...twins([
    ["stat", [""], "ENOENT stat"],
    ["stat", ["/missing/../f"], "ENOENT stat"],
    ["stat", ["/f/"], "ENOTDIR stat"],
    ["stat", ["/f/.."], "ENOTDIR stat"],
    ["stat", ["/loop"], "ELOOP stat"],
    ["stat", ["/locked/."], "EACCES stat"],
    ["stat", [LONG], "ENAMETOOLONG stat"],
    ["stat", [`/${"é".repeat(128)}`], "ENAMETOOLONG stat"],
    ["stat", [LONG.slice(0, -1)], "ENOENT stat"],
    ["stat", ["/".repeat(4096)], "ENAMETOOLONG stat"],
    ["lstat", ["/to-f/"], "ENOTDIR lstat"],
    ["lstat", ["/f/x", { throwIfNoEntry: false }], "ENOTDIR lstat"],
    ["access", ["/missing"], "ENOENT access"],
    ["access", ["/f", 5], "EACCES access"],
    ["chmod", ["/dangling", 0], "ENOENT chmod"],
    ["utimes", ["/dangling", 0, 0], "ENOENT utime"],
    ["utimes", ["/f", new Date(Number.NaN), 0], "EINVAL utime"],
    ["readlink", ["/f"], "EINVAL readlink"],
    ["readlink", ["/missing"], "ENOENT readlink"],
    ["readFile", ["/d"], "EISDIR read"],
    ["readFile", ["/f", { flag: "a" }], "EBADF read"],
    ["readFile", ["/to-f", { flag: O_NOFOLLOW }], "ELOOP open"],
    ["readFile", ["/d", { flag: O_CREAT }], "EISDIR open"],
    ["readFile", ["/d", { flag: O_TRUNC }], "EISDIR open"],
    ["writeFile", ["/d", ""], "EISDIR open"],
    ["writeFile", ["/new/", ""], "EISDIR open"],
    ["writeFile", ["/d/./", "", { flag: "wx" }], "EEXIST open"],
    ["writeFile", ["/dangling", "", { flag: "ax" }], "EEXIST open"],
    ["writeFile", ["/dangling", "", { flag: O_CREAT | O_NOFOLLOW }], "ELOOP open"],
    ["writeFile", ["/new", "", { flag: O_CREAT | O_DIRECTORY }], "EINVAL open"],
    ["writeFile", ["/loop", ""], "ELOOP open"],
    ["writeFile", ["/missing/f", ""], "ENOENT open"],
    ["writeFile", ["/f", "x", { flag: "r" }], "EBADF write"],
    ["truncate", ["/missing"], "ENOENT open"],
    ["truncate", ["/f", 2 ** 44], "EFBIG ftruncate"],
    ["readdir", ["/f"], "ENOTDIR scandir"],
    ["readdir", ["/", { recursive }], "EACCES scandir"],
    ["mkdir", ["/dangling"], "EEXIST mkdir"],
    ["mkdir", ["/ro/new"], "EACCES mkdir"],
    ["mkdir", [LONG], "ENAMETOOLONG mkdir"],
    ["mkdir", ["/f", { recursive }], "EEXIST mkdir"],
    ["mkdir", ["/f/a/b", { recursive }], "ENOTDIR mkdir"],
    ["mkdir", ["/dangling", { recursive }], "ENOENT mkdir"],
    ["mkdir", ["", { recursive }], "ENOENT mkdir"],
    ["mkdtemp", ["/missing/x"], "ENOENT mkdtemp"],
    ["mkdtemp", [""], "EINVAL mkdtemp"],
    ["symlink", ["", "/new"], "ENOENT symlink"],
    ["symlink", ["x".repeat(4096), "/new"], "ENAMETOOLONG symlink"],
    ["symlink", ["f", "/new/"], "ENOENT symlink"],
    ["symlink", ["f", "/dangling"], "EEXIST symlink"],
    ["unlink", ["/d"], "EISDIR unlink"],
    ["unlink", ["/ro/."], "EISDIR unlink"],
    ["unlink", ["/ro/sub/"], "EISDIR unlink"],
    ["unlink", ["/to-d/"], "ENOTDIR unlink"],
    ["unlink", ["/ro/sub"], "EACCES unlink"],
    ["unlink", ["/f/x"], "ENOTDIR unlink"],
    ["rmdir", ["/"], "EBUSY rmdir"],
    ["rmdir", ["/empty/."], "EINVAL rmdir"],
    ["rmdir", ["/empty/.."], "ENOTEMPTY rmdir"],
    ["rmdir", ["/missing"], "ENOENT rmdir"],
    ["rmdir", ["/f/x"], "ENOTDIR rmdir"],
    ["rmdir", ["/ro/f"], "EACCES rmdir"],
    ["rmdir", ["/to-d", { recursive: false }], "ENOTDIR rmdir"],
    ["rmdir", ["/f", { recursive }], "ENOTDIR rmdir"],
    ["rm", ["/missing"], "ENOENT lstat"],
    ["rm", ["/missing", { recursive }], "ENOENT lstat"],
    ["rm", ["/f/x", { force }], "ENOTDIR lstat"],
    ["rm", ["/d", { force }], "ERR_FS_EISDIR rm"],
    ["rm", ["/ro/f"], "EACCES unlink"],
    ["rm", ["/locked", { recursive }], "EACCES scandir"],
    ["rm", ["/d/.", { recursive }], "EINVAL rmdir"],
    ["rename", ["/f/x", "/missing/x"], "ENOTDIR rename"],
    ["rename", ["/f", "/missing/x"], "ENOENT rename"],
    ["rename", ["/d/.", "/new"], "EBUSY rename"],
    ["rename", ["/d", "/"], "EBUSY rename"],
    ["rename", ["/f", LONG], "ENAMETOOLONG rename"],
    ["rename", [LONG, "/f"], "ENAMETOOLONG rename"],
    ["rename", ["/f/", "/new"], "ENOTDIR rename"],
    ["rename", ["/f", "/new/"], "ENOTDIR rename"],
    ["rename", ["/d/sub/g", "/d"], "ENOTEMPTY rename"],
    ["rename", ["/ro/f", "/new"], "EACCES rename"],
    ["rename", ["/f", "/ro/new"], "EACCES rename"],
    ["rename", ["/ro", "/d/ro"], "EACCES rename"],
    ["copyFile", ["/missing", "/new"], "ENOENT copyfile"],
    ["copyFile", ["/f", "/d"], "EISDIR copyfile"],
    ["copyFile", ["/d", "/new"], "EISDIR copyfile"],
    ["copyFile", ["/f", "/new", constants.COPYFILE_FICLONE_FORCE], "ENOTSUP copyfile"],
  ]),
  ["stat", ["/missing", { throwIfNoEntry: false }], "ENOENT stat"],
  ["statSync", ["/f/x", { throwIfNoEntry: false }], "ENOTDIR stat"],
  ["realpath", ["/missing/.."], "ENOENT realpath"],
  ["realpath", ["/locked/f"], "EACCES realpath"],
  ["realpathSync", ["/missing"], "ENOENT lstat"],
  ["realpathSync", ["/dangling"], "ENOENT stat"],
  ["mkdir", ["/dangling/a", { recursive }], "ENOTDIR mkdir"],
  ["mkdirSync", ["/dangling/a", { recursive }], "ENOENT mkdir"],
  ["rmdir", ["/missing", { recursive }], "ENOENT stat"],
  ["rmdirSync", ["/missing", { recursive }], "ENOENT lstat"],
  ["rm", ["/f/x", { recursive, force }], "ENOTDIR lstat"],
  ["rmSync", ["/f/x", { recursive, force }], "ENOTDIR unlink"],
  ["rmSync", ["/to-d/", { recursive }], "ENOTDIR rmdir"],
])("%s(%j) fails with %s, and changes nothing", async ([method, args, expected]) => {
  const fs = disk();
  expect(await failure(call(fs, method, args))).toBe(expected);
  expect(changes(fs)).toEqual({});
});

// oxfmt-ignore
test.for<Row>([
  ...twins([
    ["readFile", ["//to-d//sub/../f", "utf-8"], "inner"],
    ["readFile", ["/../f", { encoding: "hex", flag: "rs+" }], "74657874"],
    ["readFile", ["f", null], Buffer.from("text")],
    ["readlink", ["/to-f", "buffer"], Buffer.from("f")],
    ["readlink", ["/to-f", "hex"], "66"],
    ["realpath", ["/to-d/sub/"], "/d/sub"],
    ["realpath", [new URL("file:///to-sub/g")], "/d/sub/g"],
    ["realpath", ["/locked/.."], "/"],
    ["realpath", [`${"/".repeat(5000)}f`], "/f"],
    ["readdir", ["/to-d", "buffer"], [Buffer.from("f"), Buffer.from("sub")]],
    ["mkdir", ["a/b/../c/", { recursive }], "a"],
    ["mkdir", ["/é/b", { recursive }], "/é"],
    ["mkdir", ["/to-d", { recursive }], undefined],
    ["mkdir", ["/new", null], undefined],
    ["access", ["/d", 7], undefined],
    ["access", ["/locked", null], undefined],
    ["exists", ["/locked/f"], false],
    ["exists", [undefined], false],
  ]),
  ["realpath", ["/to-sub/.."], "/d"],
  ["realpathSync", ["/to-sub/.."], "/"],
  ["statSync", ["/dangling", { throwIfNoEntry: false }], undefined],
  ["lstatSync", ["/missing", { throwIfNoEntry: false }], undefined],
])("%s(%j) gives %j", async ([method, args, expected]) => {
  expect(await call(disk(), method, args)).toEqual(expected);
});

// oxfmt-ignore
test.for<Row>([
  ...twins([
    ["writeFile", ["/to-f", "a"], { "/f": "a" }],
    ["writeFile", ["/dangling", new Uint16Array([1, 0x6161, 2]).subarray(1, 2)], { "/new": "aa" }],
    ["writeFile", ["/f", "n", { flag: O_WRONLY }], { "/f": "next" }],
    ["writeFile", ["/f", "!", { flag: "sa+", flush: true }], { "/f": "text!" }],
    ["writeFile", ["/f", "", { flag: "r" }], {}],
    ["appendFile", ["/f", "!", { flag: "w" }], { "/f": "!" }],
    ["readFile", ["/f", { flag: "w+" }], { "/f": "" }],
    ["truncate", ["/f"], { "/f": "" }],
    ["truncate", ["/f", -1], { "/f": "" }],
    ["truncate", ["/f", 2], { "/f": "te" }],
    ["copyFile", ["/f", "/to-f"], {}],
    ["copyFile", ["/to-f", "/d/f"], { "/d/f": "text" }],
    ["copyFile", ["/ro/f", "/f"], { "/f": "" }],
    ["symlink", ["é", "/new", "junction"], { "/new": { symlink: "é" } }],
    ["rename", ["/ro/f", "/ro/f"], {}],
    ["rename", ["/to-d", "/f"], { "/to-d": null, "/f": { symlink: "/d" } }],
    ["rename", ["/d/sub/", "/empty/"], { "/d/sub/g": null, "/empty": null, "/empty/g": "deep" }],
    ["rename", ["/locked", "/new"], { "/locked/f": null, "/new/f": "" }],
    ["unlink", ["/loop"], { "/loop": null }],
    ["rm", ["/missing", { recursive, force }], {}],
    ["rm", ["/d/", { recursive }], { "/d/f": null, "/d/sub/g": null }],
    ["rmdir", ["/d", { recursive }], { "/d/f": null, "/d/sub/g": null }],
  ]),
  ["rm", ["/to-d/", { recursive }], {}],
  ["writeFile", ["/f", ["61", "", Buffer.from("b")], "hex"], { "/f": "ab" }],
])("%s(%j) changes %j", async ([method, args, expected]) => {
  const fs = disk();
  await call(fs, method, args);
  expect(changes(fs)).toEqual(expected);
});

test("40 links are followed, and 41 are not", () => {
  const fs = disk();
  fs.seed({ "/0": "end" });
  for (let n = 1; n <= 41; n++) fs.symlinkSync(String(n - 1), `/${n}`);
  expect([fs.existsSync("/40"), fs.existsSync("/41"), fs.existsSync("/40")]).toEqual([true, false, true]);
});

test("a loop that only realpathSync's own walk meets is ELOOP", () => {
  const fs = disk();
  fs.seed({ "/d/x": "", "/x": { symlink: "to-sub/../x" } });
  expect(fs.realpathSync.native("/x")).toBe("/d/x");
  expect(() => fs.realpathSync("/x")).toThrow("ELOOP");
});

test("the sync and async calls name different paths when they fail", async () => {
  const fs = disk();
  await expect(fs.mkdir("/dangling/a/b", { recursive })).rejects.toMatchObject({ path: "/dangling" });
  expect(() => fs.mkdirSync("/dangling/a/b", { recursive })).toThrow("mkdir '/dangling/a/b'");
  await expect(fs.mkdtemp("/ro/x")).rejects.toThrow(/'\/ro\/x(?!XXXXXX)\w{6}'/);
  expect(() => fs.mkdtempSync("/ro/x")).toThrow("'/ro/xXXXXXX'");
});

test("rm of a directory fails with Node's SystemError", async () => {
  const info = { code: "EISDIR", message: "is a directory", path: "/d", syscall: "rm", errno: 21 };
  const message = "Path is a directory: rm returned EISDIR (is a directory) /d";
  const error = await disk(24)
    .rm(new URL("file:///d"))
    .catch((thrown) => thrown);
  expect([error.name, error.message]).toEqual(["SystemError", message]);
  expect({ ...error }).toEqual({ code: "ERR_FS_EISDIR", info, errno: 21, syscall: "rm", path: "/d" });
  expect(() => disk(20).rmSync(new URL("file:///d"))).toThrow(message);
  expect(() => disk(22).rmSync(new URL("file:///d"))).toThrow("file:///d");
});

test("after a failure the async rm goes on to other entries, and the sync one stops", async () => {
  const fs = disk();
  fs.seed({ "/x/a/f": "", "/x/b": "" });
  fs.chmodSync("/x/a", 0o500);
  expect(() => fs.rmSync("/x", { recursive })).toThrow("unlink '/x/a/f'");
  expect(fs.readdirSync("/x")).toEqual(["a", "b"]);
  await expect(fs.rm("/x", { recursive })).rejects.toThrow("unlink '/x/a/f'");
  expect(fs.readdirSync("/x")).toEqual(["a"]);
});

test("a recursive listing has Node's order, and its way with links", async () => {
  const [fs, newer] = [disk(20), disk(22)];
  const files = { "/x/a/1": "", "/x/b": { symlink: "/d/sub" } };
  fs.seed(files);
  newer.seed(files);
  const typed = { recursive, withFileTypes: true } as const;
  const paths = (entries: { parentPath: string; name: string }[]) =>
    entries.map(({ parentPath, name }) => `${parentPath} ${name}`);
  expect(fs.readdirSync("/x", { recursive })).toEqual(["a", "b", "a/1", "b/g"]);
  expect(await fs.readdir("/x", { recursive })).toEqual(["a", "b", "b/g", "a/1"]);
  expect(paths(fs.readdirSync("/x/", typed))).toEqual(["/x/ a", "/x/ b", "/x/a 1"]);
  expect(paths(await newer.readdir("/x", typed))).toEqual(["/x a", "/x b", "/x/a 1"]);
  expect(paths(newer.readdirSync("/x", typed))).toEqual(["/x a", "/x b", "/x/a 1", "/x/b g"]);
});

describe("on later releases of Node", () => {
  // oxfmt-ignore
  test.for<[string, object, object]>([
    ["/ro/f", {}, { errno: 13, code: "EACCES", path: "/ro/f", syscall: "rm", message: "EACCES, Permission denied: /ro/f '/ro/f'" }],
    ["/ro", { recursive }, { code: "EACCES", path: "/ro" }],
    ["/locked", { recursive }, { code: "EACCES" }],
    ["/to-d/", { recursive }, { message: "ENOTDIR, Not a directory: /to-d/ '/to-d/'" }],
    ["/empty/.", { recursive }, { errno: -4094, code: "", message: ", Unknown error: Invalid argument '/empty/.'" }],
    ["/loop/x", { recursive, force }, { message: ", Unknown error: Too many levels of symbolic links '/loop/x'" }],
    [LONG, { recursive, force }, { message: `, Unknown error: File name too long '${LONG}'` }],
  ])("rmSync(%j, %j) fails as the C++ library does", async ([path, options, expected]) => {
    await expect(call(disk(23), "rmSync", [path, options])).rejects.toMatchObject(expected);
  });

  test.for([0o300, 0o600])("rmSync stops at an inner directory of mode %d", (mode) => {
    const fs = disk(24);
    fs.chmodSync("/d/sub", mode);
    expect(() => fs.rmSync("/d", { recursive })).toThrow("EACCES, Permission denied: /d '/d'");
    expect(changes(fs)).toEqual({ "/d/f": null });
  });

  test("rmSync removes files, links and trees, and passes over what cannot exist", () => {
    const fs = disk(24);
    for (const path of ["/f/x", "/missing", "/to-d", "/to-sub/../f", "/d"])
      fs.rmSync(path, { recursive, force });
    fs.rmSync("/f");
    expect(changes(fs)).toEqual({ "/f": null, "/to-d": null, "/d/f": null, "/d/sub/g": null });
  });

  test("throwIfNoEntry covers more", async () => {
    const options = { throwIfNoEntry: false };
    expect(disk(22).statSync("/f/x", options)).toBeUndefined();
    expect(await call(disk(24), "stat", ["/missing", options])).toBeUndefined();
    expect(await failure(call(disk(24), "lstat", ["/missing", options]))).toBe("ENOENT lstat");
    expect(await failure(call(disk(24), "lstatSync", ["/f/x", options]))).toBe("ENOTDIR lstat");
    expect(await failure(call(disk(24), "stat", ["/loop", options]))).toBe("ELOOP stat");
  });

  test("times keep nanoseconds, an invalid date is passed over, and an empty copy keeps its source's times", () => {
    const times = [disk(20), disk(24)].map((fs) => {
      fs.utimesSync("/ro/f", 1, 2.000_000_5);
      fs.copyFileSync("/ro/f", "/copy");
      return [fs.statSync("/ro/f", { bigint: true }).mtimeNs, fs.statSync("/copy").atimeMs];
    });
    expect(times).toEqual([
      [2_000_000_000n, 0],
      [2_000_000_500n, 1000],
    ]);
    const fs = disk(24);
    fs.utimesSync("/f", 1, new Date(Number.NaN));
    fs.utimesSync("/f", new Date(Number.NaN), 2);
    expect(fs.statSync("/f")).toMatchObject({ atimeMs: 1000, mtimeMs: 2000 });
  });

  // oxfmt-ignore
  test.for<[number, string, unknown[], string]>([
    [20, "symlinkSync", ["f", "/new", "soft"], 'Symlink type must be one of "dir", "file", or "junction". Received "soft"'],
    [23, "symlinkSync", ["f", "/new", 1], "The argument 'type' must be one of: 'dir', 'file', 'junction', null, undefined. Received 1"],
    [20, "mkdirSync", ["/new", { mode: true }], '"mode" argument'],
    [22, "mkdirSync", ["/new", { mode: true }], '"options.mode" property'],
    [22, "mkdirSync", ["/new", "9"], "argument 'mode'"],
    [22, "mkdir", ["/new", { mode: true }], '"mode" argument'],
    [20, "readlinkSync", [1], '"oldPath" argument'],
    [22, "readlinkSync", [1], '"path" argument'],
    [22, "readlink", [1], '"oldPath" argument'],
    [22, "truncateSync", [1], "standard input and output"],
    [24, "rmdir", ["/f", { recursive }], "ENOTDIR"],
    [25, "rmdir", ["/f"], "ENOTDIR"],
    [25, "rmdir", ["/f", { recursive: false }], "The property 'options.recursive' is no longer supported. Received false"],
    [23, "truncateSync", [1], '"path" argument'],
  ])("on Node %d, %s(%j) says %s", async ([node, method, args, message]) => {
    await expect(call(disk(node), method, args)).rejects.toThrow(message);
  });
});

const TYPE = "TypeError ERR_INVALID_ARG_TYPE:";
const VALUE = "TypeError ERR_INVALID_ARG_VALUE:";
const RANGE = "RangeError ERR_OUT_OF_RANGE:";
const PATH = "argument must be of type string or an instance of Buffer or URL. Received";
const DATA = `${TYPE} The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received`;

// oxfmt-ignore
test.for<Row>([
  ["stat", [undefined], `${TYPE} The "path" ${PATH} undefined`],
  ["readFile", [null], `${TYPE} The "path" ${PATH} null`],
  ["readFileSync", [1.5], `${TYPE} The "path" ${PATH} type number (1.5)`],
  ["rename", [Math.abs, "/f"], `${TYPE} The "oldPath" ${PATH} function abs`],
  ["rename", ["/f", []], `${TYPE} The "newPath" ${PATH} an instance of Array`],
  ["copyFile", [Object.create(null), "/f"], `${TYPE} The "src" ${PATH} [Object: null prototype] {}`],
  ["copyFile", ["/f", { href: "file:///f", protocol: "file:", path: "/f" }], `${TYPE} The "dest" ${PATH} an instance of Object`],
  ["symlink", [true, "/new"], `${TYPE} The "target" ${PATH} type boolean (true)`],
  ["mkdtemp", [1n], `${TYPE} The "prefix" ${PATH} type bigint (1n)`],
  ["stat", ["a\0"], `${VALUE} The argument 'path' must be a string, Uint8Array, or URL without null bytes. Received 'a\\x00'`],
  ["stat", [new URL("data:,")], "TypeError ERR_INVALID_URL_SCHEME: The URL must be of scheme file"],
  ["writeFile", ["/f", 1], `${DATA} type number (1)`],
  ["writeFileSync", ["/f", ["a"]], `${DATA} an instance of Array`],
  ["writeFile", ["/f", "", { flush: "it's" }], `${TYPE} The "options.flush" property must be of type boolean. Received type string ("it's")`],
  ["writeFile", ["/f", "", { flag: "rw" }], `${VALUE} The argument 'flags' is invalid. Received 'rw'`],
  ["writeFile", ["/f", "", { flag: 2 ** 31 }], `${RANGE} The value of "flags" is out of range. It must be >= -2147483648 && <= 2147483647. Received 2147483648`],
  ["readFileSync", ["/f", { flag: "" }], `${VALUE} The argument 'flags' is invalid. Received ''`],
  ["readFile", ["/f", "x".repeat(200)], `${VALUE} The argument 'encoding' is invalid encoding. Received '${"x".repeat(127)}...`],
  ["readFile", ["/f", 1], `${TYPE} The "options" argument must be one of type string or object. Received type number (1)`],
  ["readFile", ["/f", { signal: null }], `${TYPE} The "options.signal" property must be an instance of AbortSignal. Received null`],
  ["readFile", ["/f", { signal: {} }], `${TYPE} The "options.signal" property must be an instance of AbortSignal. Received an instance of Object`],
  ["chmod", ["/f", null], `${TYPE} The "mode" argument must be of type number. Received undefined`],
  ["chmod", ["/f", "u+7"], `${VALUE} The argument 'mode' must be a 32-bit unsigned integer or an octal string. Received 'u+7'`],
  ["chmod", ["/f", 2 ** 33], `${RANGE} The value of "mode" is out of range. It must be >= 0 && <= 4294967295. Received 8_589_934_592`],
  ["truncate", ["/f", 1.5], `${RANGE} The value of "len" is out of range. It must be an integer. Received 1.5`],
  ["access", ["/f", "r"], `${TYPE} mode must be int32 or null/undefined`],
  ["access", ["/f", 8], `${RANGE} mode is out of range: >= 0 && <= 7`],
  ["access", ["/f", -1], `${RANGE} mode is out of range: >= 0 && <= 7`],
  ["access", ["/f", Number.NaN], `${RANGE} mode is out of range`],
  ["utimes", ["/f", "x".repeat(29), 0], `${TYPE} The "time" argument must be an instance of Date or an Time in seconds. Received type string ('${"x".repeat(25)}...')`],
  ["mkdir", ["/new", { recursive: 1 }], `${TYPE} The "options.recursive" property must be of type boolean. Received type number (1)`],
  ["readdirSync", ["/d", { recursive: 1 }], `${TYPE} The "options.recursive" property must be of type boolean. Received type number (1)`],
  ["rm", ["/f", null], `${TYPE} The "options" argument must be of type object. Received null`],
  ["rm", ["/f", []], `${TYPE} The "options" argument must be of type object. Received an instance of Array`],
  ["rm", ["/f", true], `${TYPE} The "options" argument must be of type object. Received type boolean (true)`],
  ["rm", ["/f", { recursive: undefined }], `${TYPE} The "options.recursive" property must be of type boolean. Received undefined`],
  ["rm", ["/f", { force: 1 }], `${TYPE} The "options.force" property must be of type boolean. Received type number (1)`],
  ["rm", ["/f", { retryDelay: -1 }], `${RANGE} The value of "options.retryDelay" is out of range. It must be >= 0 && <= 2147483647. Received -1`],
  ["rm", ["/f", { maxRetries: "3" }], `${TYPE} The "options.maxRetries" property must be of type number. Received type string ('3')`],
])("%s refuses bad arguments in Node's words (%#)", async ([method, args, expected]) => {
  const fs = disk();
  const error = (await call(fs, method, args).catch((thrown) => thrown)) as NodeJS.ErrnoException;
  expect(`${error.name} ${error.code}: ${error.message}`).toBe(expected);
  expect(changes(fs)).toEqual({});
});
