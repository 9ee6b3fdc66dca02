/** The Vite plugin that runs `"use workflow"` and `"use step"` files on the SDK's runtime, in the test's process. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, extname, isAbsolute, join, resolve as toAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vitest/config";
import { cached, entryPath } from "./workflow-cache.js";
import { type Bundle, Compiler, type Resolve, SCRIPT } from "./workflow-compiler.js";

const HERE = fileURLToPath(import.meta.url);
const toId = (path: string): string => path.replaceAll("\\", "/");
const RUNTIME = toId(join(dirname(HERE), `../fakes/workflow/runtime/index${extname(HERE)}`));
/** Stillport's own code names the SDK's markers, and Vite sees it when the package is linked or inlined. */
const OWN_FILES = toId(join(dirname(HERE), "../"));
const COMPILER = join(dirname(HERE), `workflow-compiler${extname(HERE)}`);

/** After an entry point of the SDK: the same, once the runtime is set up. */
const ENTRY = "?stillport-entry";
/** Before a workflow file: the module that builds its bundle, and loads the steps that it calls. */
const BUNDLE = "\0stillport-workflow-bundle:";
/** After a file of a package: a compiled copy of it, since Vitest leaves the package itself to Node. */
const COPY = "?stillport-steps";
/** Ends the id of a bundle's module, so that no other plugin takes it for the file that it names. */
const END = ".generated";

const ENTRY_POINTS = new Set(["workflow", "workflow/api", "workflow/runtime"]);
/** The exports that the runtime has its own of, by the entry point's file. */
const REPLACED: Record<string, string> = {
  "index.js": "defineHook, getStepMetadata, getWorkflowMetadata, getWritable",
  "api.js": "getHookByToken, resumeHook, resumeWebhook, start",
};
/** Only to skip files. The SDK decides about the rest. */
const MAY_BE_MARKED = /use (?:step|workflow)|WORKFLOW_(?:DE)?SERIALIZE|workflow-(?:de)?serialize/;
const IN_SDK = /\/node_modules\/@?workflow\//;

const quote = JSON.stringify;
const isInPackage = (file: string): boolean => toId(file).includes("/node_modules/");

/** The project's dependencies that are built on the SDK. Their workflows must be compiled as its own are. */
function workflowLibraries(root: string): string[] {
  const needs = (directory: string, ...kinds: string[]): string[] => {
    const path = join(directory, "package.json");
    const manifest = (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {}) as Record<
      string,
      object
    >;
    return kinds.flatMap((kind) => Object.keys(manifest[kind] ?? {}));
  };
  const places = createRequire(join(root, "package.json")).resolve.paths("workflow") ?? [];
  return needs(root, "dependencies", "devDependencies").filter(
    (name) =>
      !/^(?:stillport$|@workflow\/)/.test(name) &&
      places.some((place) =>
        needs(join(place, name), "dependencies", "peerDependencies").includes("workflow"),
      ),
  );
}

function entryModule(file: string): string {
  return `export * from ${quote(file)};\nexport { ${REPLACED[basename(file)] ?? ""} } from ${quote(RUNTIME)};`;
}

function bundleModule({ needs }: Bundle, builtins: string): string {
  const imports = [builtins, ...needs].map(toId).map((file, at) => {
    if (!isInPackage(file)) return `import ${quote(file)};`;
    return `import * as copy${at} from ${quote(file + COPY)};
import * as original${at} from ${quote(file)};
copyIds(copy${at}, original${at});`;
  });
  return `import { copyIds } from ${quote(RUNTIME)};\n${imports.join("\n")}`;
}

/** What `stillport({ workflows: true })` adds to the bridge. */
export function workflowPlugins(): Plugin[] {
  let root: string;
  let cache: string;
  let aliases: string;
  let started: Compiler | undefined;
  const pathOf = (name: string): string => entryPath(cache, `${root} ${name}`);
  const compiler = (): Compiler => (started ??= new Compiler(root, cache));
  /** What each bundle's module was made from. */
  const inputsOf = new Map<string, readonly string[]>();

  function compiled<T>(
    name: string,
    key: string,
    make: () => Promise<T>,
    inputs: (value: T) => string[],
  ): Promise<T> {
    return cached(pathOf(name), `${compiler().version} ${key}`, async () => {
      const value = await make();
      return { value, inputs: [HERE, COMPILER, join(root, "tsconfig.json"), ...inputs(value)] };
    });
  }

  const plugin: Plugin = {
    name: "stillport:workflows",
    enforce: "pre",

    config: (config) => ({
      test: {
        server: {
          deps: {
            inline: [
              /\?stillport-(?:entry|steps)$/,
              ...workflowLibraries(toAbsolute(config.test?.root ?? config.root ?? ".")),
            ],
          },
        },
        env: {
          // Compression runs on other threads, which would let steps end in a different order each time.
          WORKFLOW_DISABLE_COMPRESSION: "1",
          // A log in memory has no gaps, and looking for one reads all of it after each step.
          WORKFLOW_SLOT_GAP_CHECK: "0",
          // A hosted queue holds a message for 23 hours at most, so a long sleep would be replayed for each.
          WORKFLOW_WAIT_CONTINUATION_MAX_DELAY_SECONDS: String(2 ** 31),
        },
      },
    }),

    configResolved(config) {
      root = config.root;
      cache = join(config.cacheDir, "stillport-workflows");
      aliases = config.resolve.alias.map(({ find, replacement }) => `${find} ${replacement}`).join();
    },

    async resolveId(source, importer) {
      if (source.startsWith(BUNDLE)) return source;
      if (!ENTRY_POINTS.has(source) || importer?.startsWith(dirname(RUNTIME))) return undefined;
      const resolved = await this.resolve(source, importer);
      return resolved ? resolved.id + ENTRY : undefined;
    },

    async load(id) {
      if (id.endsWith(ENTRY)) return entryModule(id.slice(0, -ENTRY.length));
      if (!id.startsWith(BUNDLE)) return undefined;
      const file = id.slice(BUNDLE.length, -END.length);
      // Packages are left to the bundler, which asks for their "workflow" exports.
      const resolve: Resolve = async (specifier, importer) => {
        if (isInPackage(importer)) return undefined;
        const found = (await this.resolve(specifier, importer))?.id;
        return found && isAbsolute(found) && !isInPackage(found) ? found : undefined;
      };
      const make = (): Promise<Bundle> => compiler().bundle(file, resolve);
      const bundle = await compiled(`bundle ${file}`, aliases, make, ({ inputs }) => [...inputs]);
      const watched = bundle.inputs.filter((input) => !isInPackage(input)).map(toId);
      for (const input of watched) this.addWatchFile(input);
      inputsOf.set(id, watched);
      return bundleModule(bundle, compiler().builtins);
    },

    // Vite keeps a module's code when only a file that it imports has changed, and a bundle holds those files.
    watchChange(file) {
      if (this.environment.mode !== "dev") return;
      const { moduleGraph } = this.environment;
      for (const [id, inputs] of inputsOf) {
        const module = moduleGraph.getModuleById(id);
        if (module && inputs.includes(file)) moduleGraph.invalidateModule(module);
      }
    },

    async transform(source, id) {
      const file = id.replace(COPY, "");
      if (!SCRIPT.test(file) || file.startsWith(OWN_FILES) || !MAY_BE_MARKED.test(source)) return undefined;
      const make = (): ReturnType<Compiler["steps"]> => compiler().steps(file, source);
      const steps = await compiled(`steps ${file}`, source, make, () => []);
      if (!steps) return undefined;
      // Imports are hoisted, so these can follow the code and leave its source map true.
      const lines = [steps.code, `import * as __stillport from ${quote(RUNTIME)};`];
      if (steps.workflowIds.length > 0) {
        lines.push(
          `import ${quote(BUNDLE + file + END)};`,
          `__stillport.registerWorkflows(${quote(steps.workflowIds)}, ${quote(pathOf(`bundle ${file}`))});`,
        );
      }
      // Vite takes a tenth of a second over the maps of the SDK's own files, which lead to nothing of the user's.
      return { code: lines.join("\n"), map: IN_SDK.test(file) ? { mappings: "" } : steps.map };
    },
  };
  return [plugin];
}
