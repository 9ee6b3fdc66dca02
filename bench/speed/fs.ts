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

async function ours(): Promise<FileSystem> {
  return (await import("stillport/fakes")).createFakePorts({ files: FILES }).fs;
}

/** memfs has types of its own for Node's methods. */
async function theirs(): Promise<SyncFs & { promises: AsyncFs }> {
  return (await import("memfs")).memfs(FILES).fs as never;
}

export const workloads: Workloads = {
  "async Stillport": async (count) => asyncCalls(count, await ours()),
  "async memfs": async (count) => asyncCalls(count, (await theirs()).promises),
  "sync Stillport": async (count) => syncCalls(count, await ours()),
  "sync memfs": async (count) => syncCalls(count, await theirs()),
};
