// Joins the modules that tsc has compiled into a few files for each entry point. Node takes about
// 0.5 ms to load a module, there are hundreds, and an isolated test file loads them all again.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, posix } from "node:path";
import { build } from "esbuild";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.values(exports)
  .flatMap((target) => (typeof target === "string" ? target : Object.values(target)))
  .filter((path) => path.endsWith(".js"));

// esbuild makes a chunk for each set of entry points that share a file. So those that need the engine are
// linked apart from the rest, and are each given all of the fakes: a test then loads one chunk, not a dozen.
// What both halves use, such as `scope`, keeps its state where every copy finds it.
const ON_ENGINE = ["assertions", "bridge", "explore", "fakes", "fakes/workflow/runtime", "harness", "vitest"];
const entryOf = (folder) => `./dist/${folder}/index.js`;
for (const folder of ON_ENGINE.filter((name) => name !== "fakes"))
  appendFileSync(entryOf(folder), `import "${posix.relative(folder, "fakes/index.js")}";\n`);
const onEngine = ON_ENGINE.map(entryOf);

/**
 * To import one of Node's modules is to read all its exports, and those of `node:util` load worker threads
 * and streams as they are read. So these, which nothing replaces, are taken as `require` would take them.
 */
const withoutFacades = (code) =>
  code.replaceAll(
    /^import \{([^}]*)\} from "(node:(?:util|net|stream|module|buffer|path|url|events|async_hooks|diagnostics_channel|querystring|string_decoder))";$/gm,
    (_line, names, module) =>
      `const {${names.replaceAll(" as ", ": ")}} = process.getBuiltinModule("${module}");`,
  );

const link = (entryPoints) =>
  build({
    entryPoints,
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

const halves = await Promise.all([onEngine, entries.filter((path) => !onEngine.includes(path))].map(link));

for (const path of new Set(halves.flatMap(({ metafile }) => Object.keys(metafile.inputs)))) rmSync(path);
for (const { path, text } of halves.flatMap(({ outputFiles }) => outputFiles)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, withoutFacades(text));
}
