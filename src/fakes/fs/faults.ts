import { type Call, failsAfter, type Fault } from "../../engine/index.js";
import { ON_DESCRIPTORS } from "../../port-logic/fs.js";
import { isChunks, isData, readFlags, readOptions, readPath, readThreeFlags, toBytes } from "./arguments.js";
import { copy, isOpenFile } from "./contents.js";
import { isWritable } from "./descriptors.js";
import { type Disk, O } from "./disk.js";
import { type Code, must, systemError } from "./errors.js";
import { Directory } from "./inodes.js";
import { failRemoval, rm } from "./removal.js";

const DISK_FULL = ["disk-full", "the disk was full"] as const;
const IO_ERROR = ["io-error", "the disk could not be reached"] as const;
const HALF_WRITTEN = ["half-written", "the disk filled up half way through"] as const;
const FAILED_CLOSE = failsAfter("failed-close", "the file was written, and closing it failed", () =>
  systemError("EIO", "close"),
);
const TOO_MANY = ["too-many-open-files", "the process had too many files open"] as const;

/** Node's `glob` never fails: it takes a directory that it cannot read for an empty one. */
const NO_MATCHES: Fault = {
  name: "no-matches",
  description: "the disk could not be reached, which glob reports as no matches",
  strike: (proceed, call) => proceed([[], call.args[1]]),
};

type Words = readonly [name: string, description: string];

/** The system call that meets a failing disk, for methods that can suffer nothing else. */
const SYSCALLS: Readonly<Record<string, string>> = {
  access: "access",
  chmod: "chmod",
  chown: "chown",
  lchown: "lchown",
  lstat: "lstat",
  lutimes: "lutime",
  readlink: "readlink",
  realpath: "realpath",
  realpathSync: "lstat",
  "realpathSync.native": "realpath",
  rmdir: "rmdir",
  stat: "stat",
  truncate: "open",
  unlink: "unlink",
  utimes: "utime",
};

/** The call fails with no effect. If `canStrike` says that it cannot fail so, it goes ahead. */
function refusal([name, description]: Words, fail: () => unknown, canStrike = (): boolean => true): Fault {
  return { name, description, strike: (proceed) => (canStrike() ? fail() : proceed()) };
}

/** The file is opened, and so made or emptied, and the disk takes only `data`. */
function shortWrite(words: Words, data: (call: Call) => unknown): Fault {
  const fault = failsAfter(...words, () => systemError("ENOSPC", "write"));
  return {
    ...fault,
    strike: (proceed, call) => fault.strike(() => proceed([call.args[0], data(call), call.args[2]]), call),
  };
}

function firstHalf({ args: [, data, options] }: Call): unknown {
  const half = (chunk: unknown): Buffer => {
    const bytes = toBytes(chunk, readOptions(options).encoding);
    return bytes.subarray(0, bytes.length >> 1);
  };
  if (!isChunks(data)) return half(data);
  return (async function* (): AsyncGenerator<Buffer> {
    for await (const chunk of data) return yield half(chunk);
  })();
}

function writeFaults(data: unknown): Fault[] {
  const size = typeof data === "string" ? data.length : (data as Partial<ArrayBufferView>).byteLength;
  if (size === 0) return [];
  return [shortWrite(DISK_FULL, () => ""), ...(size === 1 ? [] : [shortWrite(HALF_WRITTEN, firstHalf)])];
}

/** The call goes ahead on a disk that has room for none of its data, or for half. */
function withRoom(disk: Disk, [name, description]: Words, room: Disk["room"]): Fault {
  return {
    name,
    description,
    strike(proceed) {
      disk.room = room;
      try {
        return proceed();
      } finally {
        disk.room = undefined;
      }
    },
  };
}

function faultsOnDescriptor(disk: Disk, name: string, fd: unknown): Fault[] {
  const opened = disk.handles.originOf(fd);
  if (!opened) return [];
  if (name === "close") return isWritable(opened) ? [FAILED_CLOSE] : [];
  if (name.startsWith("write"))
    return [withRoom(disk, DISK_FULL, "none"), withRoom(disk, HALF_WRITTEN, "half")];
  const syscall = name === "futimes" ? "futime" : name === "readv" ? "read" : name;
  return [refusal(IO_ERROR, () => must("EIO", syscall))];
}

function rmFaults(disk: Disk, isSync: boolean, path: string, options: unknown): Fault[] {
  const untouched = refusal(IO_ERROR, () => failRemoval(disk, isSync, path, path));
  if ((Object(options) as { recursive?: unknown }).recursive !== true) return [untouched];
  const halfRemoved: Fault = {
    name: "half-removed",
    description: "the disk failed half way through",
    strike(proceed) {
      const directory = disk.open(path, O.DIRECTORY | O.NOFOLLOW, 0);
      if (!(directory instanceof Directory) || directory.entries.size === 0) return proceed();
      const children = directory.names().map((name) => `${path}/${name}`);
      const half = children.length >> 1;
      for (const child of children.slice(0, half)) rm(disk, isSync, Buffer.from(child, "latin1"), options);
      return failRemoval(disk, isSync, path, children[half]!);
    },
  };
  return [untouched, halfRemoved];
}

function faultsOn(disk: Disk, { method, args }: Call): Fault[] {
  const name = method.replace(/Sync$/, "");
  if ((ON_DESCRIPTORS as readonly string[]).includes(name)) return faultsOnDescriptor(disk, name, args[0]);
  if (name === "glob") return [NO_MATCHES];
  const isOpen = name.endsWith("File") && isOpenFile(name !== method, args[0]);
  const path = isOpen ? "" : readPath(args[0]);
  const fails = (words: Words, code: Code, syscall: string, dest?: string): Fault =>
    refusal(words, () => must(code, syscall, path, dest));
  /** Only a call that would make something can find the disk full. */
  const noRoom = (place: string, fail: () => unknown, makesParents = false): Fault =>
    refusal(DISK_FULL, fail, () => {
      return disk.find(place, false) === "ENOENT" && (makesParents || typeof disk.locate(place) !== "string");
    });
  switch (name) {
    case "writeFile":
    case "appendFile":
      if (!isData(args[1]) && (name !== method || !isChunks(args[1]))) return [];
      if (isOpen) return writeFaults(args[1]);
      return [fails(TOO_MANY, "EMFILE", "open"), ...writeFaults(args[1]), FAILED_CLOSE];
    case "readFile": {
      const unread = failsAfter(...IO_ERROR, () => systemError("EIO", "read"));
      return isOpen ? [unread] : [fails(TOO_MANY, "EMFILE", "open"), unread];
    }
    case "open": {
      const full =
        readFlags(args[1] ?? "r") & O.CREAT ? [noRoom(path, () => must("ENOSPC", "open", path))] : [];
      return [fails(TOO_MANY, "EMFILE", "open"), ...full];
    }
    case "opendir":
    case "watch":
      return [fails(TOO_MANY, "EMFILE", name)];
    case "cp":
      return [
        withRoom(disk, DISK_FULL, "none"),
        withRoom(disk, ["half-copied", "the disk filled up after the first file"], "half"),
      ];
    case "readdir":
      return [fails(TOO_MANY, "EMFILE", "scandir"), fails(IO_ERROR, "EIO", "scandir")];
    case "mkdir": {
      const { recursive } = Object(args[1]) as { recursive?: boolean };
      return [noRoom(path, () => must("ENOSPC", "mkdir", path), recursive)];
    }
    case "mkdtemp":
      return [noRoom(`${path}XXXXXX`, () => must("ENOSPC", "mkdtemp", `${path}XXXXXX`))];
    case "link":
    case "symlink": {
      const link = readPath(args[1]);
      return [noRoom(link, () => must("ENOSPC", name, path, link))];
    }
    case "rename":
      return [fails(IO_ERROR, "EIO", "rename", readPath(args[1]))];
    case "copyFile": {
      const [to, mode] = [readPath(args[1]), readThreeFlags(args[2])];
      const fill = (): unknown => must(copy(disk, path, to, mode, "ENOSPC"), "copyfile", path, to);
      return [fails(TOO_MANY, "EMFILE", "copyfile", to), refusal(DISK_FULL, fill)];
    }
    case "rm":
      return rmFaults(disk, name !== method, path, args[1]);
    default: {
      const syscall = SYSCALLS[method] ?? SYSCALLS[name];
      return syscall ? [fails(IO_ERROR, "EIO", syscall)] : [];
    }
  }
}

/** How a call can really fail. One with bad arguments never reaches the disk, so it has no faults. */
export function faultsOf(disk: Disk, call: Call): readonly Fault[] {
  try {
    return faultsOn(disk, call);
  } catch {
    return [];
  }
}
