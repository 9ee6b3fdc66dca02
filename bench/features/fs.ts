import type { FileSystem } from "stillport";
import type { Files } from "stillport/fakes";
import { list, same, type Workload, type Workloads } from "../workload.ts";
import { failureOf, feature, kilobytes } from "./feature.ts";

interface Case {
  readonly method: Exclude<keyof FileSystem, `${string}Sync` | `create${string}` | "watch">;
  readonly detail?: string;
  /** What the directory of each step holds at the start. */
  files(n: number): Files;
  args(directory: string, text: string): unknown[];
  /** Whether the call did its job. */
  holds(result: any, tree: Files, n: number, fs: FileSystem): boolean;
}

const file = (n: number): Files => ({ f: kilobytes(n) });
const link = (): Files => ({ f: "text", l: { symlink: "f" } });
const many = (n: number): Files => Object.fromEntries(list(n, (id) => [`d/${id}`, "text"]));
const at =
  (name: string, ...rest: unknown[]) =>
  (directory: string): unknown[] => [`${directory}/${name}`, ...rest];
const two = (directory: string): string[] => [`${directory}/f`, `${directory}/g`];
const withText = (directory: string, text: string): string[] => [`${directory}/f`, text];
const has =
  (name: string) =>
  (_result: unknown, tree: Files): boolean =>
    `/0/${name}` in tree;
const isEmpty = (_result: unknown, tree: Files): boolean => Object.keys(tree).length === 0;
const sized =
  (times: number) =>
  (_result: unknown, tree: Files, n: number): boolean =>
    tree["/0/f"] === kilobytes(n * times);
const stated =
  (field: "mode" | "mtimeMs", value: number): Case["holds"] =>
  (_result, _tree, _n, fs) =>
    fs.statSync("/0/f")[field] === value;

const CASES: readonly Case[] = [
  {
    method: "readFile",
    detail: "N kB",
    files: file,
    args: at("f", "utf8"),
    holds: (text, _, n) => text === kilobytes(n),
  },
  { method: "writeFile", detail: "N kB", files: link, args: withText, holds: sized(1) },
  { method: "appendFile", detail: "N kB", files: file, args: withText, holds: sized(2) },
  { method: "copyFile", detail: "N kB", files: file, args: two, holds: has("g") },
  { method: "truncate", detail: "N kB", files: file, args: at("f", 0), holds: sized(0) },
  { method: "mkdir", files: link, args: at("a/b/c", { recursive: true }), holds: has("a/b/c") },
  { method: "mkdtemp", files: link, args: at("t-"), holds: (path, tree) => path in tree },
  {
    method: "readdir",
    detail: "N names",
    files: many,
    args: at("d"),
    holds: (names, _, n) => names.length === n,
  },
  {
    method: "readdir",
    detail: "N Dirents, recursive",
    files: many,
    args: at("d", { recursive: true, withFileTypes: true }),
    holds: (entries, _, n) => entries.length === n,
  },
  { method: "rename", files: link, args: two, holds: has("g") },
  { method: "rm", detail: "N files", files: many, args: at("d", { recursive: true }), holds: isEmpty },
  { method: "rmdir", files: () => ({ d: { directory: true } }), args: at("d"), holds: isEmpty },
  { method: "unlink", files: file, args: at("f"), holds: isEmpty },
  { method: "link", files: link, args: two, holds: has("g") },
  {
    method: "cp",
    detail: "N files",
    files: many,
    args: (directory) => [`${directory}/d`, `${directory}/e`, { recursive: true }],
    holds: has("e/0"),
  },
  { method: "symlink", files: link, args: two, holds: has("g") },
  { method: "readlink", files: link, args: at("l"), holds: (target) => target === "f" },
  { method: "realpath", files: link, args: at("l"), holds: (path) => path === "/0/f" },
  { method: "stat", files: link, args: at("l"), holds: (stats) => stats.isFile() },
  { method: "lstat", files: link, args: at("l"), holds: (stats) => stats.isSymbolicLink() },
  { method: "access", files: link, args: at("f"), holds: (result) => result === undefined },
  { method: "chmod", files: link, args: at("f", 0o600), holds: stated("mode", 0o100600) },
  { method: "utimes", files: link, args: at("f", 1, 2), holds: stated("mtimeMs", 2000) },
  { method: "exists", files: link, args: at("missing"), holds: (exists) => exists === false },
];

/** Step 0 is made and checked while arranging, since reading the tree costs more than the call. */
function workloadOf({ files, args, holds }: Case, name: keyof FileSystem): Workload {
  return feature(async ({ fs }, n, count) => {
    const [entries, text] = [Object.entries(files(n)), kilobytes(n)];
    const calls = list(count + 1, (index) => {
      fs.seed(Object.fromEntries(entries.map(([path, entry]) => [`/${index}/${path}`, entry])));
      return args(`/${index}`, text);
    });
    const call = (index: number): unknown => Reflect.apply(fs[name], fs, calls[index]!);
    same(holds(await call(0), fs.tree("/0"), n, fs), true);
    return (index) => call(index + 1);
  });
}

export const workloads: Workloads = {
  ...Object.fromEntries(
    CASES.flatMap((one) =>
      [one.method, `${one.method}Sync` as const].map((name) => [
        `fs.${name}${one.detail ? `: ${one.detail}` : ""}`,
        workloadOf(one, name),
      ]),
    ),
  ),
  "fs.readFile: ENOENT": feature(
    ({ fs }) =>
      async () =>
        same((await failureOf(() => fs.readFile("/no"))).code, "ENOENT"),
  ),
  "fs.tree: N files": feature(({ fs }, n) => {
    fs.seed(many(n));
    return () => same(Object.keys(fs.tree()).length, n);
  }),
};
