import { at, Opened, Path, Room, type Step, sync } from "./steps.js";

const [file, directory, link, fresh] = ["file", "directory", "link", "fresh"].map(at);

/** A good call of each method, with each option that it reads. */
const GOOD: Record<string, unknown[]> = {
  access: [file, 0],
  appendFile: [file, "more", { encoding: "utf8", flag: "a", mode: 0o644, flush: false, signal: undefined }],
  chmod: [file, 0o600],
  copyFile: [file, fresh, 0],
  cp: [
    file,
    fresh,
    { recursive: false, force: true, errorOnExist: false, dereference: false, mode: 0, filter: undefined },
  ],
  exists: [file],
  link: [file, fresh],
  open: [fresh, "w", 0o600],
  opendir: [directory, { encoding: "utf8", recursive: false }],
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

const fd = new Opened("descriptor");
const GOOD_ON_DESCRIPTORS: Record<string, unknown[]> = {
  fchmod: [fd, 0o600],
  fstat: [fd, { bigint: false }],
  ftruncate: [fd, 1],
  futimes: [fd, 1, 2],
  read: [fd, new Room(4), 0, 2, 0],
  readv: [fd, new Room([2]), 0],
  write: [fd, Buffer.from("four"), 0, 2, 1],
  writev: [fd, [Buffer.from("four")], 1],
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
  if (good instanceof Opened) return [];
  if (good instanceof Room || ArrayBuffer.isView(good) || Array.isArray(good)) return ODD;
  // Numeric flags are generated above, since the fake refuses those that it does not model.
  if (name === "flag" || good === "w") return ODD;
  const fields = Object.entries(typeof good === "object" ? good! : {});
  return [
    ...ODD,
    ...ODD_NUMBERS.slice(0, good === 1 ? -1 : undefined),
    ...fields.flatMap(([key, value]) => oddVersions(value, key).map((odd) => ({ ...good!, [key]: odd }))),
  ];
}

/** Every method, with each argument and option in turn replaced by each odd value. */
const oddSequences: Step[][] = Object.entries({ ...GOOD, ...GOOD_ON_DESCRIPTORS }).flatMap(([method, good]) =>
  good.flatMap((arg, place) =>
    oddVersions(arg)
      .filter((odd) => method !== "cp" || !Buffer.isBuffer(odd))
      .flatMap((odd) =>
        // Node's async methods on descriptors take a callback, so only their twins say what is right.
        // A function at the end is a callback too, which the port refuses.
        (good[0] === fd || (typeof odd === "function" && place === good.length - 1)
          ? [true]
          : [true, false]
        ).map((isSync) => [
          sync("writeFile", file, "text"),
          sync("mkdir", directory),
          sync("symlink", file, link),
          sync("open", file, "r+"),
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
