import { getSystemErrorMap } from "node:util";
import { expect, test } from "vitest";
import { fsErrorSchema } from "../../contracts/fs.js";
import { Engine, type Fault } from "../../engine/index.js";
import { errnoOf, fsErrors, systemError } from "./errors.js";
import { createFakeFs } from "./index.js";

const FILES = { "/d/a": "a", "/d/b": "b", "/f": "old" };

const FD = "a descriptor of /f";

/** Makes one call on a new fake, struck by the fault that `choose` picks. */
async function attempt(
  method: string,
  args: unknown[],
  choose: (faults: readonly Fault[]) => Fault | undefined,
  node = "20.0.0",
) {
  const engine = new Engine({ now: 0, seed: 1 });
  const fs = createFakeFs(engine, () => "/", FILES, undefined, undefined, { node, uv: "1.46.0" });
  const given = args.map((arg) => (arg === FD ? fs.openSync("/f", "r+") : arg));
  engine.attach({
    gate: (call) => {
      const fault = choose(call.owner.port.traits.faults!(call));
      return fault && { isAsync: false, pass: fault.strike };
    },
  });
  const call = async () => (fs[method as "exists"] as (...args: unknown[]) => unknown)(...given);
  const result = await call().then(
    () => "ok",
    (error) => error.message.replace(/: [^,]*,/, ""),
  );
  const tree = fs.tree();
  const changed = Object.keys({ ...FILES, ...tree }).filter(
    (path) => JSON.stringify(tree[path]) !== JSON.stringify(FILES[path as "/f"]),
  );
  return [result, ...changed.map((path) => `${path} is ${JSON.stringify(tree[path]) ?? "gone"}`)].join("; ");
}

async function faultsOf(method: string, args: unknown[]) {
  const found: Fault[] = [];
  await attempt(method, args, (faults) => void found.push(...faults));
  return found;
}

const OPEN = "too-many-open-files: EMFILE open '/f'";

// oxfmt-ignore
test.for<[string, unknown[], string[]]>([
  ["writeFile", ["/f", "6e657721", "hex"], [OPEN, 'disk-full: ENOSPC write; /f is ""', 'half-written: ENOSPC write; /f is "ne"', 'failed-close: EIO close; /f is "new!"']],
  ["writeFile", ["/f", ["ab", "cd"]], [OPEN, 'disk-full: ENOSPC write; /f is ""', 'half-written: ENOSPC write; /f is "a"', 'failed-close: EIO close; /f is "abcd"']],
  ["appendFileSync", ["/f", Buffer.from("!")], [OPEN, "disk-full: ENOSPC write", 'failed-close: EIO close; /f is "old!"']],
  ["writeFile", ["/f", ""], [OPEN, 'failed-close: EIO close; /f is ""']],
  ["writeFile", ["/f", "x", { flag: "wx" }], [OPEN, "disk-full: EEXIST open '/f'", "failed-close: EEXIST open '/f'"]],
  ["readFile", ["/f"], [OPEN, "io-error: EIO read"]],
  ["readdir", ["/d"], ["too-many-open-files: EMFILE scandir '/d'", "io-error: EIO scandir '/d'"]],
  ["mkdir", ["/new"], ["disk-full: ENOSPC mkdir '/new'"]],
  ["mkdir", ["/x/y"], ["disk-full: ENOENT mkdir '/x/y'"]],
  ["mkdir", ["/x/y", { recursive: true }], ["disk-full: ENOSPC mkdir '/x/y'"]],
  ["mkdir", ["/d", { recursive: true }], ["disk-full: ok"]],
  ["mkdtempSync", ["/d/"], ["disk-full: ENOSPC mkdtemp '/d/XXXXXX'"]],
  ["symlink", ["f", "/new"], ["disk-full: ENOSPC symlink 'f' -> '/new'"]],
  ["rename", ["/f", "/new"], ["io-error: EIO rename '/f' -> '/new'"]],
  ["copyFile", ["/d/a", "/f"], ["too-many-open-files: EMFILE copyfile '/d/a' -> '/f'", "disk-full: ENOSPC copyfile '/d/a' -> '/f'; /f is gone"]],
  ["rm", ["/f"], ["io-error: EIO unlink '/f'"]],
  ["rm", ["/f", { recursive: true }], ["io-error: EIO unlink '/f'", "half-removed: ok; /f is gone"]],
  ["rmSync", ["/d", { recursive: true }], ["io-error: EIO unlink '/d'", "half-removed: EIO unlink '/d/b'; /d/a is gone"]],
  ["realpath", ["/f"], ["io-error: EIO realpath '/f'"]],
  ["realpathSync", ["/f"], ["io-error: EIO lstat '/f'"]],
  ["truncateSync", ["/f"], ["io-error: EIO open '/f'"]],
  ["utimes", ["/f", 0, 0], ["io-error: EIO utime '/f'"]],
  ...["access", "chmod", "lstat", "readlink", "rmdir", "stat", "unlink"].map(
    (name): [string, unknown[], string[]] => [name, ["/f"], [`io-error: EIO ${name} '/f'`]],
  ),
  ["open", ["/f"], [OPEN]],
  ["openSync", ["/new", "wx"], ["too-many-open-files: EMFILE open '/new'", "disk-full: ENOSPC open '/new'"]],
  ["opendir", ["/d"], ["too-many-open-files: EMFILE opendir '/d'"]],
  ["watch", ["/d"], ["too-many-open-files: EMFILE watch '/d'"]],
  ["link", ["/f", "/new"], ["disk-full: ENOSPC link '/f' -> '/new'"]],
  ["cp", ["/d", "/e", { recursive: true }], [`disk-full: ENOSPC copyfile '/d/a' -> '/e/a'; /e is {"directory":true}`, `half-copied: ENOSPC copyfile '/d/b' -> '/e/b'; /e/a is "a"`]],
  ["write", [FD, Buffer.from("-NEW!"), 1, 4, 1], ["disk-full: ENOSPC write", 'half-written: ENOSPC write; /f is "oNE"']],
  ["writevSync", [FD, [Buffer.from("a"), Buffer.from("b")]], ["disk-full: ENOSPC write", 'half-written: ENOSPC write; /f is "ald"']],
  ["writeFileSync", [FD, "ab"], ["disk-full: ENOSPC write", 'half-written: ENOSPC write; /f is "ald"']],
  ["readFileSync", [FD], ["io-error: EIO read"]],
  ["read", [FD, Buffer.alloc(1)], ["io-error: EIO read"]],
  ["fsync", [FD], ["io-error: EIO fsync"]],
  ["close", [FD], ["failed-close: EIO close"]],
  ["close", [99], []],
  ["exists", ["/f"], []],
  ["stat", [undefined], []],
  ["writeFile", ["/f", 1], []],
  ["writeFileSync", ["/f", ["a"]], []],
])("%s(%j) can suffer these faults", async ([method, args, expected]) => {
  const names = (await faultsOf(method, args)).map(({ name }) => name);
  const outcomes = names.map(async (name, at) => `${name}: ${await attempt(method, args, (faults) => faults[at])}`);
  expect(await Promise.all(outcomes)).toEqual(expected);
});

test("a later Node's rmSync reports a failing disk in its own way", async () => {
  expect(await attempt("rmSync", ["/f"], ([fault]) => fault, "24.0.0")).toBe(
    ", Unknown error: Input/output error '/f'",
  );
});

test("each fault has words for a report", async () => {
  const faults = [
    ...(await faultsOf("writeFile", ["/f", "new"])),
    ...(await faultsOf("rm", ["/d", { recursive: true }])),
  ];
  expect(faults.map(({ description }) => description)).toEqual([
    "the process had too many files open",
    "the disk was full",
    "the disk filled up half way through",
    "the file was written, and closing it failed",
    "the disk could not be reached",
    "the disk failed half way through",
  ]);
});

test("each named failure is complete", () => {
  const errors = Object.values(fsErrors).map((make) => fsErrorSchema.parse({ ...make("/f") }));
  expect(errors.map(({ code, syscall, path }) => [code, syscall, path].join(" ").trim())).toEqual([
    "ENOENT open /f",
    "EEXIST open /f",
    "EACCES open /f",
    "EPERM chmod /f",
    "EISDIR open /f",
    "ENOTDIR open /f",
    "ENOTEMPTY rmdir /f",
    "ENOSPC write",
    "EMFILE open /f",
    "EROFS open /f",
    "EBUSY rmdir /f",
    "EXDEV rename /f",
    "EIO read",
  ]);
  expect(fsErrors.diskFull("/a", { syscall: "copyfile", dest: "/b" }).message).toBe(
    "ENOSPC: no space left on device, copyfile '/a' -> '/b'",
  );
  expect(Object.keys(fsErrors.diskFull())).toEqual(["errno", "code", "syscall"]);
});

test.for([
  "EACCES",
  "EBADF",
  "EBUSY",
  "EEXIST",
  "EFBIG",
  "EINVAL",
  "EIO",
  "EISDIR",
  "ELOOP",
  "EMFILE",
  "ENAMETOOLONG",
  "ENOENT",
  "ENOSPC",
  "ENOTDIR",
  "ENOTEMPTY",
  "ENOTSUP",
  "EPERM",
  "EROFS",
  "EXDEV",
] as const)("%s has libuv's number and words", (code) => {
  const [name, words] = getSystemErrorMap().get(-errnoOf(code))!;
  expect(systemError(code, "open").message).toBe(`${name}: ${words}, open`);
});

test("glob's one fault is to find nothing, as Node's does on a disk that fails", async () => {
  const engine = new Engine({ now: 0, seed: 1 });
  const fs = createFakeFs(engine, () => "/", FILES, undefined, undefined, { node: "24.0.0", uv: "1.52.0" });
  expect(fs.globSync("d/*")).toEqual(["d/a", "d/b"]);
  engine.attach({
    gate: (call) => ({ isAsync: false, pass: call.owner.port.traits.faults!(call)[0]!.strike }),
  });
  expect([fs.globSync("d/*"), await fs.glob("d/*").next()]).toEqual([[], { done: true, value: undefined }]);
});
