import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { FileSystem } from "stillport";
import { type Act, list, repeat, same, type Workloads } from "../workload.ts";

type Method = "writeFile" | "rename" | "readFile" | "stat";
type AsyncFs = Pick<FileSystem, Method>;
type SyncFs = Pick<FileSystem, `${Method}Sync`>;

const TEXT = "0123456789".repeat(20);
const DIRECTORIES = list(50, (index) => `/app/data/shard${index % 10}/part${index}`);
const FILES = Object.fromEntries(DIRECTORIES.map((directory) => [`${directory}/index.json`, "{}"]));

/** Each file takes four calls, and a call is the operation. */
function files(count: number, step: (path: string) => unknown): Act {
  const act = repeat(count, (index) => step(`${DIRECTORIES[index % 50]}/file${index}.txt`));
  return async () => 4 * (await act());
}

function asyncCalls(count: number, fs: AsyncFs): Act {
  return files(count, async (path) => {
    await fs.writeFile(`${path}.tmp`, TEXT);
    await fs.rename(`${path}.tmp`, path);
    same(await fs.readFile(path, "utf8"), TEXT);
    same((await fs.stat(path)).size, TEXT.length);
  });
}

function syncCalls(count: number, fs: SyncFs): Act {
  return files(count, (path) => {
    fs.writeFileSync(`${path}.tmp`, TEXT);
    fs.renameSync(`${path}.tmp`, path);
    same(fs.readFileSync(path, "utf8"), TEXT);
    same(fs.statSync(path).size, TEXT.length);
  });
}

/** Makes a directory with ten files at each step. A file is the operation. */
function tree(count: number, fs: Pick<FileSystem, "mkdirSync" | "writeFileSync">): Act {
  const act = repeat(count, (index) => {
    const directory = `/tree/package${index % 20}/src/module${index}`;
    fs.mkdirSync(directory, { recursive: true });
    for (let file = 0; file < 10; file++) fs.writeFileSync(`${directory}/file${file}.ts`, TEXT);
  });
  return async () => 10 * (await act());
}

/** Pipes a file of 1 MB to a new one at each step. */
function streams(count: number, fs: SyncFs & Pick<FileSystem, `create${"Read" | "Write"}Stream`>): Act {
  fs.writeFileSync("/source", Buffer.alloc(1e6, TEXT));
  return repeat(count, async (index) => {
    await pipeline(fs.createReadStream("/source"), fs.createWriteStream(`/copy${index}`));
    same(fs.statSync(`/copy${index}`).size, 1e6);
  });
}

/** The same pipe with no file system: Node's streams over callbacks that answer on the next tick. */
function bareStreams(count: number, storesCopy: boolean): Act {
  const stored: Buffer[] = [];
  return repeat(count, async () => {
    let [read, written] = [0, 0];
    const fs = {
      open: (_path: string, _flags: string, _mode: number, done: Function) => process.nextTick(done, null, 3),
      close: (_fd: number, done: Function) => process.nextTick(done, null),
      read(_fd: number, buffer: Buffer, _offset: number, length: number, _at: unknown, done: Function) {
        const size = Math.min(length, 1e6 - read);
        read += size;
        process.nextTick(done, null, size, buffer);
      },
      write(_fd: number, buffer: Buffer, _offset: number, length: number, _at: unknown, done: Function) {
        written += length;
        if (storesCopy) stored.push(Buffer.from(buffer));
        process.nextTick(done, null, length, buffer);
      },
    };
    await pipeline(createReadStream("/source", { fs }), createWriteStream("/copy", { fs }));
    same(written, 1e6);
  });
}

/** Opens a file, writes ten records, reads one back and closes it at each step. */
function handles(count: number, fs: Pick<FileSystem, "open">): Act {
  const [record, room] = [Buffer.from(TEXT), Buffer.alloc(TEXT.length)];
  return repeat(count, async (index) => {
    const handle = await fs.open(`/app/log${index}`, "w+");
    for (let line = 0; line < 10; line++) await handle.write(record);
    same((await handle.read(room, 0, room.length, 1000)).bytesRead, room.length);
    await handle.close();
  });
}

async function ours(): Promise<FileSystem> {
  return (await import("stillport/fakes")).createFakePorts({ files: FILES }).fs;
}

/** memfs has types of its own for Node's methods. */
async function theirs(): Promise<FileSystem & { promises: FileSystem }> {
  return (await import("memfs")).memfs(FILES).fs as never;
}

export const workloads: Workloads = {
  "async Stillport": async (count) => asyncCalls(count, await ours()),
  "async memfs": async (count) => asyncCalls(count, (await theirs()).promises),
  "sync Stillport": async (count) => syncCalls(count, await ours()),
  "sync memfs": async (count) => syncCalls(count, await theirs()),
  "tree Stillport": async (count) => tree(count, await ours()),
  "tree memfs": async (count) => tree(count, await theirs()),
  "streams Stillport": async (count) => streams(count, await ours()),
  "streams memfs": async (count) => streams(count, await theirs()),
  "streams floor: Node's streams, storing nothing": (count) => bareStreams(count, false),
  "streams floor: Node's streams, storing one copy": (count) => bareStreams(count, true),
  "handles Stillport": async (count) => handles(count, await ours()),
  "handles memfs": async (count) => handles(count, (await theirs()).promises),
};
