import { constants } from "node:fs";
import fc from "fast-check";

/** A generated path. It is relative to the sandbox, whatever form it is passed in. */
export class Path {
  constructor(
    readonly text: string,
    readonly form: "relative" | "absolute" | "buffer" | "url" = "relative",
  ) {}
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
);

const step = weighted(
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
  [3, call("copyFile", path, path, oneOf(undefined, 0, 1, 2))],
  [1, call("readlink", path, nameEncoding)],
  [3, call("realpath", path, nameEncoding)],
  [1, call("access", path, oneOf(undefined, 0, 1, 2, 4, 6, 7))],
  [4, call("chmod", path, mode)],
  [1, call("utimes", path, time, time)],
  [1, call("truncate", path, oneOf(undefined, 0, 2, 20, -1))],
  [1, call("exists", path)],
);

const sync = (method: string, ...args: unknown[]): Step => ({ method, isSync: true, args });
const at = (given: string) => new Path(given);

const FURNITURE = [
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
    fc.array(step, { maxLength: 30, size: "max" }),
  )
  .map((parts) => parts.flat());

const [file, directory, link, fresh] = ["file", "directory", "link", "fresh"].map(at);

/** A good call of each method, with each option that it reads. */
const GOOD: Record<string, unknown[]> = {
  access: [file, 0],
  appendFile: [file, "more", { encoding: "utf8", flag: "a", mode: 0o644, flush: false, signal: undefined }],
  chmod: [file, 0o600],
  copyFile: [file, fresh, 0],
  exists: [file],
  lstat: [link, { bigint: false, throwIfNoEntry: true }],
  mkdir: [fresh, { recursive: false, mode: 0o700 }],
  readdir: [directory, { encoding: "utf8", recursive: false, withFileTypes: false }],
  readFile: [file, { encoding: "utf8", flag: "r", signal: undefined }],
  readlink: [link, { encoding: "utf8" }],
  realpath: [link, { encoding: "utf8" }],
  rename: [file, fresh],
  rm: [file, { recursive: false, force: false, maxRetries: 0, retryDelay: 0 }],
  rmdir: [directory, { recursive: false, maxRetries: 0, retryDelay: 0 }],
  stat: [fresh, { bigint: false, throwIfNoEntry: true }],
  symlink: [file, fresh, "file"],
  truncate: [file, 1],
  unlink: [file],
  utimes: [file, 1, 2],
  writeFile: [fresh, "text", { encoding: "utf8", flag: "w", mode: 0o644, flush: false, signal: undefined }],
};

const ODD = [
  undefined,
  null,
  true,
  "",
  "odd",
  "a\0b",
  "buffer",
  1.5,
  Number.NaN,
  2 ** 53,
  {},
  [],
  [7],
  new Date(Number.NaN),
  new URL("data:,"),
  Buffer.from([0xff]),
  Math.abs,
];
const ODD_NUMBERS = [-1, 0, 9, 2 ** 33];

function oddVersions(good: unknown, name = ""): unknown[] {
  // A number in place of a path is one of this process's own open files.
  if (good instanceof Path) return ODD.filter((odd) => typeof odd !== "number");
  // Numeric flags are generated above, since the fake refuses those that it does not model.
  if (name === "flag") return ODD;
  const fields = Object.entries(typeof good === "object" ? good! : {});
  return [
    ...ODD,
    ...ODD_NUMBERS.slice(0, good === 1 ? -1 : undefined),
    ...fields.flatMap(([key, value]) => oddVersions(value, key).map((odd) => ({ ...good!, [key]: odd }))),
  ];
}

/** Every method, with each argument and option in turn replaced by each odd value. */
const oddSequences: Step[][] = Object.entries(GOOD).flatMap(([method, good]) =>
  good.flatMap((arg, place) =>
    oddVersions(arg).flatMap((odd) =>
      [true, false].map((isSync) => [
        sync("writeFile", file, "text"),
        sync("mkdir", directory),
        sync("symlink", file, link),
        { method, isSync, args: good.with(place, odd) },
      ]),
    ),
  ),
);

const chain = Array.from({ length: 42 }, (_, n) =>
  sync("symlink", at(n === 0 ? "file" : `l${n - 1}`), at(`l${n}`)),
);
const ofLength = (length: number) => at(`.${"/".repeat(length - 5)}file`);
const TIMES = [new Date(-1500), new Date(-1), "-2.25", -1, 2 ** 31, "1e12", new Date(-(2 ** 42))];

/** Limits that random steps would never reach. */
const limitSequences: Step[][] = [true, false].flatMap((isSync) =>
  Object.entries(GOOD).flatMap(([method, [, ...rest]]) =>
    [
      ...["l39", "l40"].map((last) => [...chain, { method, isSync, args: [at(last), ...rest] }]),
      ...[4095, 4096].map((length) => [{ method, isSync, args: [ofLength(length), ...rest] }]),
      ...(method === "utimes" ? TIMES.map((when) => [{ method, isSync, args: [file, when, when] }]) : []),
    ].map((steps) => [sync("writeFile", file, "text"), ...steps]),
  ),
);

export const edgeSequences: Step[][] = [...oddSequences, ...limitSequences];
