// Joins the modules that tsc has compiled into a few files for each entry point. Node takes about
// 0.3 ms to load a module, there are over a hundred, and an isolated test file loads them all again.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

const { metafile, outputFiles } = await build({
  entryPoints: Object.values(exports)
    .flatMap((target) => (typeof target === "string" ? target : Object.values(target)))
    .filter((path) => path.endsWith(".js")),
  outbase: "dist",
  outdir: "dist",
  // One folder down, like every source file, because engine/text/call-site.ts finds the package from its own place.
  chunkNames: "shared/[hash]",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20.19",
  metafile: true,
  write: false,
  allowOverwrite: true,
});

for (const path of Object.keys(metafile.inputs)) rmSync(path);
for (const { path, contents } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}
