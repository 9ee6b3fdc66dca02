// The command line of the benchmarks. docs/speed.md has the method.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BENCH, progress, run, type Settings } from "./sample.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean" }, cpu: { type: "boolean" }, write: { type: "boolean" } },
});
const [kind, ...words] = positionals;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Installs the peers, and a copy of the built package. A link would find the repository's own Vitest. */
function install(): void {
  if (!existsSync(join(BENCH, "node_modules/.package-lock.json"))) run("npm", ["ci"]);
  const copy = join(BENCH, "node_modules/stillport");
  rmSync(copy, { recursive: true, force: true });
  for (const name of ["package.json", "dist"])
    cpSync(join(BENCH, "..", name), join(copy, name), { recursive: true });
}

function rewriteDocs(text: string): void {
  const path = join(BENCH, "../docs/speed.md");
  const place = new RegExp(`(?<=<!-- ${kind} -->\n).*(?=<!-- /${kind} -->)`, "s");
  writeFileSync(
    path,
    readFileSync(path, "utf8").replace(place, () => `${text}\n`),
  );
}

if (parseInt(process.versions.node) < 24)
  refuse(`The benchmarks need Node 24, and this is ${process.version}.`);
if (values.write && (kind !== "speed" || words.length > 0))
  refuse("--write replaces the whole table of `npm run bench`, so it goes with nothing else.");

const settings: Settings = {
  isQuick: values.quick ?? false,
  isForManual: values.write ?? false,
  time: values.cpu ? "cpu" : "wall",
  picks: (name) =>
    words.length === 0 || words.some((word) => name.toLowerCase().includes(word.toLowerCase())),
};
const header = [
  `Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model.trim()})`,
  `with ${Math.round(totalmem() / 2 ** 30)} GiB of memory, at a load of ${loadavg()[0]!.toFixed(1)}.`,
  `Times are ${values.cpu ? "CPU" : "elapsed"} time${values.quick ? ", from a quick run" : ""}.`,
].join(" ");

install();
const { tables } = (await import(`./${kind}/index.ts`)) as { tables(settings: Settings): string };
const text = tables(settings);
progress("");
if (!text) refuse(`No row's name holds ${words.join(" or ")}.`);
console.log(`${header}\n\n${text}`);
if (values.write) rewriteDocs(`${header}\n\n${text}`);
