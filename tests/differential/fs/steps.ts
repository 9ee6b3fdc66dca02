import { constants } from "node:fs";
import fc from "fast-check";

/** A generated path. It is relative to the sandbox, whatever form it is passed in. */
export class Path {
  constructor(
    readonly text: string,
    readonly form: "relative" | "absolute" | "buffer" | "url" = "relative",
  ) {}
}

/** Stands for one of the descriptors, or handles, that each side has opened so far. */
export class Opened {
  constructor(
    readonly kind: "descriptor" | "handle",
    readonly choice = 0,
  ) {}
}

/** Stands for a new buffer to read into, or a list of them. */
export class Room {
  constructor(readonly size: number | number[]) {}
}

export interface Step {
  readonly method: string;
  readonly isSync: boolean;
  readonly args: readonly unknown[];
}

const { O_APPEND, O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_RDWR, O_TRUNC, O_WRONLY } = constants;

const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const oneOf = (...values: unknown[]) => fc.constantFrom(...values);
const options = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  weighted<unknown>(
    [1, oneOf(undefined)],
    [2, fc.record(fields, { requiredKeys: [], noNullPrototype: true })],
  );

// Few names, so that steps meet each other's files.
const name = weighted(
  [40, fc.constantFrom("a", "b", "c")],
  [7, fc.constantFrom("..", "..", ".", "")],
  [1, fc.constantFrom("é", "Z z", "\u{1F600}", "\uFF5E", "n".repeat(255), "é".repeat(128))],
);
const text = fc
  .tuple(
    weighted(
      [8, fc.tuple(name)],
      [6, fc.tuple(name, name)],
      [3, fc.array(name, { minLength: 3, maxLength: 4 })],
    ),
    weighted([9, fc.constant("")], [1, fc.constant("/")]),
  )
  .map(([names, end]) => (names.join("/") + end).replace(/^\//, "./"));
const pathIn = (...forms: Path["form"][]) =>
  fc.tuple(text, fc.constantFrom(...forms)).map(([given, form]) => new Path(given, form));
const path = pathIn("relative", "relative", "relative", "absolute", "absolute", "buffer", "url");
/** Half of the time one of these names, which are likely to be there, or to be free. */
const likely = (...names: string[]) =>
  fc.oneof(pathIn("relative", "relative", "absolute", "url"), oneOf(...names.map((one) => new Path(one))));
const target = pathIn("relative", "relative", "absolute");

const mode = weighted<unknown>(
  [5, oneOf(0o755, 0o700, 0o644, 0o555, 0o500, 0o444, 0o300, 0o600, 0o200, 0o100, 0, "750")],
  [1, fc.nat(0o7777)],
);
const encoding = oneOf("utf8", "utf-8", "latin1", "hex", "base64", "utf16le", null);
const nameEncoding = oneOf("utf8", "utf8", "utf8", "buffer", "latin1");
const flag = weighted<unknown>(
  [4, oneOf("r", "r+", "rs+", "w", "wx", "w+", "xw+", "a", "ax", "a+", "as")],
  [
    1,
    fc
      .tuple(
        fc.constantFrom(0, O_WRONLY, O_RDWR),
        fc.subarray([O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_NOFOLLOW]),
      )
      .map(([access, rest]) => rest.reduce((all, bit) => all | bit, access)),
  ],
  [1, oneOf("r", "w", "a", O_DIRECTORY)],
);
const data = oneOf(
  "",
  "x",
  "hello, wörld",
  "cafe01",
  "\uFEFFa\r\n\uD800",
  Buffer.from([0, 255, 128]),
  new Uint16Array([1, 2, 3, 4]).subarray(1, 3),
  new DataView(new Uint8Array([65, 66, 67]).buffer, 1),
  ["one", Buffer.from("two")],
);
const time = oneOf(0, 1, 1_000_000.5, 1_234_567.891_234_5, "86400", new Date(1_500_000_000_123), 2 ** 40);
const write = weighted<unknown>([3, oneOf(undefined)], [1, encoding], [3, options({ encoding, flag, mode })]);
const statOptions = options({ bigint: fc.boolean(), throwIfNoEntry: fc.boolean() });

const call = (method: string, ...args: fc.Arbitrary<unknown>[]): fc.Arbitrary<Step> =>
  fc.record({ method: fc.constant(method), isSync: fc.boolean(), args: fc.tuple(...args) });

const builds = weighted(
  [3, call("mkdir", path, oneOf({ recursive: true }))],
  [3, call("writeFile", path, oneOf("one", "three"))],
  [3, call("symlink", target, path)],
  [1, call("link", path, path)],
);

const opened = (kind: Opened["kind"]) => fc.nat(3).map((choice) => new Opened(kind, choice));
const [fd, handle] = [opened("descriptor"), opened("handle")];
const room = oneOf(new Room(1), new Room(4), new Room(4), new Room(40), new Room(70_000));
const position = oneOf(undefined, null, null, 0, 1, 3, 20, 65_534);
const small = oneOf(0, 0, 1, 2, 5);
const range = options({ offset: small, length: small, position });
const bytes = oneOf(
  Buffer.from("bytes"),
  Buffer.alloc(0),
  new Uint16Array([1, 2, 3]),
  Buffer.alloc(66_000, "page"),
);
const owner = oneOf(-1, -1, 0);
const streamOptions = {
  flags: flag,
  start: oneOf(0, 1, 4, 30),
  encoding,
  highWaterMark: oneOf(3000, 65_536),
};
const reading = options({ ...streamOptions, start: oneOf(0, 1, 4), end: oneOf(4, 100) });
const writing = options({ ...streamOptions, mode, flush: fc.boolean() });
const chunks = fc.array(
  fc.oneof(oneOf("one", "cafe", "é"), bytes).filter((chunk) => !(chunk instanceof Uint16Array)),
  { maxLength: 3 },
);

/** A call on an open file: by a descriptor, or by the handle's method of the second name. */
const onFile = (method: string, ofHandle: string, ...args: fc.Arbitrary<unknown>[]) =>
  fc.oneof(
    call(method, fd, ...args).map((step) => (method.endsWith("File") ? { ...step, isSync: true } : step)),
    call(`handle.${ofHandle}`, handle, ...args),
  );

const opens = call(
  "open",
  weighted([1, path], [3, oneOf(...["a/c", "b/a", "b/b", "d", "a"].map((one) => new Path(one)))]),
  weighted([2, oneOf("r+", "w+", "a+", undefined)], [1, flag]),
  weighted([3, oneOf(undefined)], [1, mode]),
);

const onOpenFiles = weighted(
  [4, opens],
  [2, onFile("close", "close")],
  [3, onFile("read", "read", room, small, small, position)],
  [3, onFile("read", "read", room, range)],
  [1, onFile("readv", "readv", oneOf(new Room([2, 3]), new Room([0, 9])), position)],
  [3, onFile("write", "write", oneOf("text", "é", "", "cafe"), position, oneOf(undefined, "latin1", "hex"))],
  [2, onFile("write", "write", bytes, small, small, position)],
  [2, onFile("write", "write", bytes, range)],
  [1, onFile("writev", "writev", fc.array(bytes, { maxLength: 2 }), position)],
  [2, onFile("readFile", "readFile", encoding)],
  [2, onFile("writeFile", "writeFile", data)],
  [1, onFile("appendFile", "appendFile", data)],
  [2, onFile("fstat", "stat")],
  [2, onFile("ftruncate", "truncate", oneOf(undefined, 2, 20, 65_536, 70_000))],
  [1, onFile("fchmod", "chmod", mode)],
  [1, fc.oneof(onFile("futimes", "utimes", time, time), onFile("fchown", "chown", owner, owner))],
  [1, fc.oneof(onFile("fsync", "sync"), onFile("fdatasync", "datasync"))],
  [2, call("readStream", fc.oneof(likely("a/c", "d"), handle), reading)],
  [2, call("writeStream", fc.oneof(path, handle), writing, chunks)],
);

const notB = (source: string) => !source.endsWith("b");
const copying = fc.record(
  {
    recursive: oneOf(true, true, true, false),
    force: fc.boolean(),
    errorOnExist: fc.boolean(),
    dereference: oneOf(false, false, true),
    verbatimSymlinks: fc.boolean(),
    preserveTimestamps: fc.boolean(),
    filter: oneOf(undefined, notB),
  },
  { requiredKeys: ["recursive"], noNullPrototype: true },
);

export const step = weighted(
  [6, builds],
  [3, call("writeFile", path, data, write)],
  [2, call("appendFile", path, data, write)],
  [3, call("readFile", path, fc.oneof(encoding, options({ encoding, flag })))],
  [3, call("mkdir", path, fc.oneof(mode, options({ recursive: fc.boolean(), mode })))],
  [1, call("mkdtemp", path)],
  [
    3,
    call(
      "readdir",
      path,
      options({ recursive: fc.boolean(), withFileTypes: fc.boolean(), encoding: nameEncoding }),
    ),
  ],
  [2, call("stat", path, statOptions)],
  [2, call("lstat", path, statOptions)],
  [4, call("rm", path, options({ recursive: oneOf(true, true, false), force: fc.boolean() }))],
  [2, call("rmdir", path, oneOf(undefined, undefined, { recursive: true }))],
  [2, call("unlink", path)],
  [5, call("rename", path, path)],
  [3, call("copyFile", fc.oneof(path, likely("a/c", "b/a")), path, oneOf(undefined, 0, 1, 2))],
  [1, call("readlink", path, nameEncoding)],
  [3, call("realpath", path, nameEncoding)],
  [1, call("access", path, oneOf(undefined, 0, 1, 2, 4, 6, 7))],
  [4, call("chmod", path, mode)],
  [1, call("utimes", path, time, time)],
  [1, call("truncate", path, oneOf(undefined, 0, 2, 20, -1))],
  [1, call("exists", path)],
  [3, call("link", likely("a/c", "b/a", "b/b", "d"), likely("e", "a/e"))],
  [6, call("cp", likely("a", "b", "a/a"), likely("d", "d/e", "b"), copying)],
  [2, call("opendir", likely("a", "b"), options({ recursive: fc.boolean() }))],
  [
    1,
    fc.oneof(
      call("lutimes", path, time, time),
      call("chown", path, owner, owner),
      call("lchown", path, owner, owner),
    ),
  ],
  [30, onOpenFiles],
);

export const sync = (method: string, ...args: unknown[]): Step => ({ method, isSync: true, args });
export const at = (given: string) => new Path(given);

export const FURNITURE = [
  sync("mkdir", at("a/a"), { recursive: true }),
  sync("mkdir", at("a/b/c"), { recursive: true }),
  sync("mkdir", at("b")),
  sync("writeFile", at("a/c"), "first"),
  sync("writeFile", at("b/a"), "second"),
  sync("writeFile", at("a/a/b"), "third"),
  sync("symlink", at("a/b"), at("c")),
  sync("symlink", at("../a/c"), at("b/b")),
  sync("symlink", at(".."), at("b/c")),
];

/** Some of a fixed tree, a few steps that build on it, and then any steps at all. */
export const sequences: fc.Arbitrary<Step[]> = fc
  .tuple(
    fc.subarray(FURNITURE),
    fc.array(builds, { maxLength: 6, size: "max" }),
    fc.array(opens, { minLength: 2, maxLength: 4 }),
    fc.array(step, { maxLength: 45, size: "max" }),
  )
  .map((parts) => parts.flat());
