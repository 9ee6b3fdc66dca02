import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { toNodeFs } from "stillport/adapters";
import type { FakePorts } from "stillport/fakes";
import { kilobytes } from "../features/feature.ts";
import { list, same } from "../workload.ts";
import { arranged, type Job, job, type Jobs, lengthOf, scoped, times } from "./job.ts";

const countOf = (items: AsyncIterable<unknown>): Promise<number> => lengthOf(items, () => "1");

/** A job on a tree of N files under /d, ten to a directory. */
const onTree = (act: (fs: FakePorts["fs"], n: number) => Promise<unknown>): Job =>
  arranged(5e4, ({ fs }, n) => {
    fs.seed(Object.fromEntries(list(n, (id) => [`/d/${Math.floor(id / 10)}/${id}.txt`, "text"])));
    return () => act(fs, n);
  });

export const workloads: Jobs = {
  "toNodeFs: N files written and read by callbacks": job(5e4, ({ fs }, n) => {
    const { readFile, writeFile } = toNodeFs(fs);
    return times(n, async (id) => {
      await promisify(writeFile)(`/${id}`, "text");
      same(await promisify(readFile)(`/${id}`, "utf8"), "text");
    });
  }),
  "fs.open: N handles at once": job(1e4, async ({ fs }, n) => {
    const handles = await Promise.all(list(n, (id) => fs.open(`/${id}`, "w")));
    same(new Set(handles.map(({ fd }) => fd)).size, n);
    await Promise.all(handles.map((handle) => handle.close()));
  }),
  "fs.open: N writes of 1 kB, then as many reads": job(1e5, async ({ fs }, n) => {
    const [handle, bytes] = [await fs.open("/f", "w+"), Buffer.alloc(1000, "x")];
    await times(n, () => handle.write(bytes));
    await times(n, async (at) => same((await handle.read(bytes, 0, 1000, at * 1000)).bytesRead, 1000));
    await handle.close();
  }),
  "fs streams: N kB piped": arranged(1e5, ({ fs }, n) => {
    fs.writeFileSync("/f", Buffer.alloc(n * 1000, "x"));
    return async () => {
      await pipeline(fs.createReadStream("/f"), fs.createWriteStream("/g"));
      same(fs.statSync("/g").size, n * 1000);
    };
  }),
  "fs streams: N lines written": job(1e5, async ({ fs }, n) => {
    await pipeline(Readable.from(list(n, () => "line\n")), fs.createWriteStream("/f"));
    same(fs.statSync("/f").size, n * 5);
  }),
  "fs.cp: a tree of N files": onTree(async (fs) => {
    await fs.cp("/d", "/e", { recursive: true });
    same(fs.existsSync("/e/0/0.txt"), true);
  }),
  "fs.glob: a tree of N files": onTree(async (fs, n) => same(await countOf(fs.glob("/d/**/*.txt")), n)),
  "fs.opendir: a tree of N files": onTree(async (fs, n) =>
    same(await countOf(await fs.opendir("/d", { recursive: true })), n + Math.ceil(n / 10)),
  ),
  "fs.link: N names for one file": job(5e4, async ({ fs }, n) => {
    fs.writeFileSync("/f", "text");
    await times(n, (id) => fs.link("/f", `/${id}`));
    same(fs.statSync("/f").nlink, n + 1);
  }),
  "fs.watch: N changes": job(5e4, async ({ clock, fs }, n) => {
    const names = new Set();
    fs.watch("/", { recursive: true }, (_event, name) => names.add(name));
    await times(n, (id) => fs.writeFile(`/${id}`, "text"));
    await clock.advance(0);
    same(names.size, n);
  }),
  "fs.watch: N watchers, and a change for each": job(1e4, async ({ clock, fs }, n) => {
    const names = new Set();
    list(n, (id) => (fs.writeFileSync(`/${id}`, ""), fs.watch(`/${id}`, (_event, name) => names.add(name))));
    await times(n, (id) => fs.appendFile(`/${id}`, "text"));
    await clock.advance(0);
    same(names.size, n);
  }),

  "stdio: N kB of output, ignored": job(1e5, async ({ subprocess }, n) => {
    subprocess.command(["make"], { stdout: kilobytes(n) });
    same((await subprocess.run("make", [], { stdio: "ignore" })).stdout, "");
  }),
  "stdio: N lines through a child": scoped(1e5, async ({ subprocess }, n) => {
    subprocess.command(["cat"], async (_command, { stdin, stdout }) => {
      for await (const text of stdin) stdout.write(text);
    });
    const { stdin, stdout } = subprocess.spawn("cat");
    const length = lengthOf(stdout);
    await times(n, () => stdin.write("line\n"));
    stdin.end();
    same(await length, n * 5);
  }),
};
