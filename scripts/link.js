// Joins the modules that tsc has compiled into a few files for each entry point. Node takes about
// 0.3 ms to load a module, there are over a hundred, and an isolated test file loads them all again.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, posix } from "node:path";
import { build } from "esbuild";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

// esbuild makes a chunk for each set of entry points that share a file. Those that need any of the engine
// are given all of the fakes, which a test loads anyway, so that both come in one chunk and not a dozen.
for (const entry of ["assertions", "bridge", "explore", "harness", "fakes/workflow/runtime"])
  appendFileSync(`dist/${entry}/index.js`, `import "${posix.relative(entry, "fakes/index.js")}";\n`);

/**
 * To import one of Node's modules is to read all its exports, and those of `node:util` load worker threads
 * and streams as they are read. So these, which nothing replaces, are taken as `require` would take them.
 */
const withoutFacades = (code) =>
  code.replaceAll(
    /^import \{([^}]*)\} from "(node:(?:util|net|stream|module|buffer|path|url|events))";$/gm,
    (_line, names, module) =>
      `const {${names.replaceAll(" as ", ": ")}} = process.getBuiltinModule("${module}");`,
  );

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
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, withoutFacades(text));
}
