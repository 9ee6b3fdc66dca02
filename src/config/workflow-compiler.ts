/** Compiles workflow files with the user's own copy of the SDK. This is the only file that knows its build packages. */
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";

type Mode = "step" | "workflow";

interface Discovered {
  readonly discoveredSteps: Iterable<string>;
  readonly discoveredSerdeFiles: Iterable<string>;
  readonly discoveredFiles?: Iterable<string>;
}

interface Builders {
  BaseBuilder: new (config: object) => {
    discoverEntries(files: string[], from: string): Promise<Discovered>;
  };
  createBaseBuilderConfig(options: { workingDir: string }): object;
  createNodeModuleErrorPlugin(): object;
  createPseudoPackagePlugin(): object;
  detectWorkflowPatterns(source: string): { hasDirective: boolean; hasSerde: boolean };
  getDecoratorOptionsForDirectory(directory: string): Promise<Record<string, boolean>>;
  resolveModuleSpecifier(file: string, root: string): { moduleSpecifier?: string };
}

interface Tools {
  readonly builders: Builders;
  readonly swc: { transform(source: string, options: object): Promise<{ code: string; map?: string }> };
  readonly esbuild: { build(options: object): Promise<{ outputFiles: { text: string }[] }> };
  readonly swcPlugin: string;
}

interface EsbuildHooks {
  onResolve(on: { filter: RegExp }, resolve: (args: { path: string; importer: string }) => unknown): void;
  onLoad(on: { filter: RegExp }, load: (args: { path: string }) => unknown): void;
}

const BUILDERS_USED: readonly (keyof Builders)[] = [
  "BaseBuilder",
  "createBaseBuilderConfig",
  "createNodeModuleErrorPlugin",
  "createPseudoPackagePlugin",
  "detectWorkflowPatterns",
  "getDecoratorOptionsForDirectory",
  "resolveModuleSpecifier",
];

/** The files that the SDK compiles. */
export const SCRIPT: RegExp = /\.[cm]?[jt]sx?$/;

/** A file as the test's process runs it: its steps are registered, and its workflow functions are only ids. */
export interface StepModule {
  readonly code: string;
  readonly map: string | undefined;
  readonly workflowIds: readonly string[];
}

/** A workflow file as the sandbox runs it. */
export interface Bundle {
  readonly code: string;
  /** The files whose steps, workflows and classes it refers to. */
  readonly needs: readonly string[];
  /** Every file that it was made from. */
  readonly inputs: readonly string[];
}

/** Gives the file that the project's own aliases lead to, if any. */
export type Resolve = (specifier: string, importer: string) => Promise<string | undefined>;

export class Compiler {
  /** Of the `workflow` package. */
  readonly version: string;
  /** The file with the steps that every sandbox calls. */
  readonly builtins: string;
  readonly #root: string;
  readonly #cache: string;
  #tools: Promise<Tools> | undefined;

  constructor(root: string, cache: string) {
    const require = createRequire(join(root, "package.json"));
    try {
      this.builtins = require.resolve("workflow/internal/builtins");
    } catch (cause) {
      const message = `stillport({ workflows: true }) needs version 4 or 5 of "workflow", and found none from ${root}. Install it: npm install workflow`;
      throw new Error(message, { cause });
    }
    this.version = (require(join(this.builtins, "../../../package.json")) as { version: string }).version;
    this.#root = root;
    this.#cache = cache;
  }

  /** Undefined for a file with no directive and no serializable class. */
  async steps(file: string, source: string): Promise<StepModule | undefined> {
    if (!(await this.#isMarked(source))) return undefined;
    const { code, map } = await this.#compile(file, source, "step");
    const manifest = JSON.parse(/\/\*\*__internal_workflows({.*?})\*\//s.exec(code)?.[1] ?? "{}") as {
      workflows?: Record<string, Record<string, { workflowId: string }>>;
    };
    const workflows = Object.values(manifest.workflows ?? {}).flatMap((inFile) => Object.values(inFile));
    return { code, map, workflowIds: workflows.map(({ workflowId }) => workflowId) };
  }

  /**
   * Bundles with the options and plugins of the SDK's own builder. That builder is not used, because it
   * edits the project's `.gitignore`, and its source maps lead to compiled lines and not to the user's.
   */
  async bundle(file: string, resolve: Resolve): Promise<Bundle> {
    const { builders, esbuild } = await this.#load();
    const builder = new builders.BaseBuilder(builders.createBaseBuilderConfig({ workingDir: this.#root }));
    const found = await Object.assign(builder, { logBaseBuilderInfo() {} }).discoverEntries(
      [file],
      this.#root,
    );
    const entries = [file, ...found.discoveredSerdeFiles];
    const needs = new Set([...entries, ...found.discoveredSteps]);
    const inputs = new Set([...needs, ...(found.discoveredFiles ?? [])]);

    const setup = (build: EsbuildHooks): void => {
      build.onResolve({ filter: /^[^.]/ }, async ({ path, importer }) => {
        if (entries.includes(path)) return { path, sideEffects: true };
        // It only defines schemas, which would otherwise be built again at each replay of a run that calls `start`.
        if (path === "@workflow/world")
          return { path: createRequire(importer).resolve(path), sideEffects: false };
        return { path: await resolve(path, importer) };
      });
      build.onLoad({ filter: /\.json$/ }, ({ path }) => void inputs.add(path));
      build.onLoad({ filter: SCRIPT }, async ({ path }) => {
        inputs.add(path);
        const source = await readFile(path, "utf8");
        if (!(await this.#isMarked(source))) return undefined;
        needs.add(path);
        const { code } = await this.#compile(path, source, "workflow");
        return { contents: code, loader: path.endsWith("x") ? "jsx" : "js" };
      });
    };
    const { outputFiles } = await esbuild.build({
      stdin: {
        contents: entries.map((entry) => `import ${JSON.stringify(entry)};`).join("\n"),
        resolveDir: dirname(file),
      },
      absWorkingDir: this.#root,
      bundle: true,
      write: false,
      format: "cjs",
      platform: "neutral",
      target: "es2022",
      mainFields: ["module", "main"],
      conditions: ["workflow"],
      resolveExtensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
      keepNames: true,
      banner: { js: "globalThis.__private_workflows = new Map();" },
      sourcemap: "inline",
      sourcesContent: false,
      logLevel: "silent",
      plugins: [
        builders.createPseudoPackagePlugin(),
        builders.createNodeModuleErrorPlugin(),
        { name: "stillport", setup },
      ],
    });
    needs.delete(file);
    return { code: outputFiles[0]!.text, needs: [...needs].sort(), inputs: [...inputs] };
  }

  async #isMarked(source: string): Promise<boolean> {
    const { hasDirective, hasSerde } = (await this.#load()).builders.detectWorkflowPatterns(source);
    return hasDirective || hasSerde;
  }

  async #compile(file: string, source: string, mode: Mode): Promise<{ code: string; map?: string }> {
    const { builders, swc, swcPlugin } = await this.#load();
    const { decorators, ...decoratorStyle } = await builders.getDecoratorOptionsForDirectory(this.#root);
    const { moduleSpecifier } = builders.resolveModuleSpecifier(file, this.#root);
    const jsx = file.endsWith("x");
    return swc.transform(source, {
      // Ids are made from this name.
      filename: relative(this.#root, file).replaceAll("\\", "/").replaceAll("../", ""),
      sourceFileName: file,
      swcrc: false,
      inputSourceMap: false,
      sourceMaps: mode === "step" || "inline",
      jsc: {
        target: "es2022",
        parser: /\.[cm]?tsx?$/.test(file)
          ? { syntax: "typescript", tsx: jsx, decorators }
          : { syntax: "ecmascript", jsx, decorators },
        transform: { react: { runtime: "preserve" }, ...decoratorStyle },
        experimental: {
          keepImportAttributes: true,
          cacheRoot: this.#cache,
          plugins: [[swcPlugin, { mode, moduleSpecifier }]],
        },
      },
    });
  }

  /** They take a second to load, which a run with a warm cache never pays. */
  #load(): Promise<Tools> {
    return (this.#tools ??= loadTools(this.builtins).catch((cause: unknown) => {
      throw new Error(
        `Stillport cannot compile with workflow ${this.version}: ${(cause as Error).message}. Install the latest workflow@4 or workflow@5.`,
        { cause },
      );
    }));
  }
}

/** Each package is resolved from one that depends on it, as pnpm requires. */
async function loadTools(inSdk: string): Promise<Tools> {
  const entry = createRequire(createRequire(inSdk).resolve("@workflow/rollup")).resolve("@workflow/builders");
  const builders = (await import(pathToFileURL(entry).href)) as Builders;
  const missing = BUILDERS_USED.find((name) => !builders[name]);
  if (missing) throw new Error(`@workflow/builders has no ${missing}`);
  const require = createRequire(entry);
  return {
    builders,
    swc: require("@swc/core") as Tools["swc"],
    esbuild: require("esbuild") as Tools["esbuild"],
    swcPlugin: require.resolve("@workflow/swc-plugin"),
  };
}
