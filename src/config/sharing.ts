// Decides which test files may share a worker, from everything that they import.
import { isBuiltin } from "node:module";
import { dirname, extname } from "node:path";
import { type Inspect, inspectFile } from "./inspect.js";
import { isEnvLoader, isHarmlessEffect, isPatchingPackage, type Role } from "./leaks.js";
import type { Import } from "./source.js";

/** A project's files, as its test runner sees them. */
export interface Modules {
  /** Throws if the file cannot be read. */
  read(path: string): string;
  /** The file that an import leads to, if it is a file. */
  resolve(specifier: string, importer: string): Promise<string | undefined>;
  /** A path as the user would write it. */
  show(path: string): string;
}

interface Module {
  readonly path: string;
  readonly role: Role;
  readonly importers: Module[];
  /** Why this module, or one that it imports, is unsafe to share. */
  leak?: string | undefined;
  usesStillport?: true | undefined;
  keepsState?: true | undefined;
}

/** How a test file must run. */
export interface Verdict {
  /** Why it must be isolated, or undefined if it may share. */
  readonly reason?: string | undefined;
  /** It loads a module that keeps state, which the next file must load afresh. */
  readonly leavesState?: boolean;
}

const FINDINGS = ["leak", "usesStillport", "keepsState"] as const;

const SCRIPT = /^\.[cm]?[jt]sx?$/;
const DATA = /\.(?:json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|txt)$|\?(?:raw|url|inline)$/;
const TRUSTED = /^(?:stillport|vitest)(?:\/|$)/;
const INSTALLED = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/;

/** Hands a finding to everything that imports the module, each module once, however the imports loop. */
function spread<K extends (typeof FINDINGS)[number]>(from: Module, key: K, finding: Module[K]): void {
  const queue = [from];
  for (const module of queue) {
    if (!finding || module[key]) continue;
    module[key] = finding;
    for (const importer of module.importers) queue.push(importer);
  }
}

function remembering<T>(): (key: string, make: () => T) => T {
  const known = new Map<string, T>();
  return (key, make) => (known.has(key) ? known : known.set(key, make())).get(key)!;
}

/**
 * Gives a function that gives a verdict for each test file.
 * Each file is read once, so make a new one when files change.
 */
export function createSorter(
  files: Modules,
  setupFiles: readonly string[],
  inspect: Inspect = inspectFile,
): (tests: readonly string[]) => Promise<Verdict[]> {
  const modules = remembering<Module>();
  const resolutions = remembering<Promise<string | undefined>>();
  const packages = remembering<boolean>();
  const unread: Module[] = [];
  let reading = Promise.resolve();

  const moduleAt = (path: string, role: Role): Module =>
    modules(`${+role.isEntry}${+role.isSetup}${path}`, () => {
      const module = { path, role, importers: [] };
      unread.push(module);
      return module;
    });

  /** Installed code is not read. A package that builds on Vitest may hold mocks; others are trusted. */
  function buildsOnVitest(directory: string): boolean {
    try {
      const { dependencies, peerDependencies } = JSON.parse(files.read(`${directory}/package.json`));
      return "vitest" in { ...dependencies, ...peerDependencies };
    } catch {
      return true;
    }
  }

  /** Links an import into the graph, or says why it cannot be trusted. */
  async function follow(from: Module, imported: Import): Promise<string | undefined> {
    const { specifier, isForEffect } = imported;
    if (specifier === "stillport/vitest") spread(from, "usesStillport", true);
    // In a setup file, these do the same for every test file.
    if (isEnvLoader(specifier) || specifier === "stillport/bridge")
      return from.role.isSetup ? undefined : `imports ${specifier}`;
    if (isPatchingPackage(specifier)) return `imports ${specifier}`;
    if (
      TRUSTED.test(specifier) ||
      isBuiltin(specifier) ||
      isHarmlessEffect(specifier) ||
      DATA.test(specifier)
    )
      return undefined;

    const path = await resolutions(`${dirname(from.path)}\0${specifier}`, () =>
      files.resolve(specifier, from.path),
    );
    if (path === undefined) return `imports ${specifier}, which leads to no file`;
    const [directory, name = ""] = INSTALLED.exec(path) ?? [];
    if (directory !== undefined && !from.path.startsWith(`${directory}/`)) {
      const isSuspect =
        isForEffect || isPatchingPackage(name) || packages(directory, () => buildsOnVitest(directory));
      return isSuspect ? `imports ${specifier}` : undefined;
    }
    if (DATA.test(path)) return undefined;
    if (!SCRIPT.test(extname(path))) return `imports ${specifier}, which is not JavaScript or TypeScript`;

    const module = moduleAt(path, { isEntry: false, isSetup: from.role.isSetup });
    module.importers.push(from);
    for (const key of FINDINGS) spread(from, key, module[key]);
    return undefined;
  }

  async function read(module: Module): Promise<string | undefined> {
    const { leak, keepsState, imports } = inspect(files.read(module.path), module.path, module.role);
    if (keepsState) spread(module, "keepsState", true);
    return leak ?? (await Promise.all(imports.map((each) => follow(module, each)))).find(Boolean);
  }

  async function readAll(): Promise<void> {
    while (unread.length > 0)
      await Promise.all(
        unread.splice(-64).map(async (module) => {
          // A file that is broken or gone is Vitest's to report, when it runs the test.
          const leak = await read(module).catch((error: unknown) => `cannot be read (${String(error)})`);
          spread(module, "leak", leak && `${files.show(module.path)} ${leak}`);
        }),
      );
  }

  async function load(paths: readonly string[], isSetup: boolean): Promise<Module[]> {
    const entries = paths.map((path) => moduleAt(path, { isEntry: true, isSetup }));
    await (reading = reading.then(readAll));
    return entries;
  }

  return async (tests) => {
    const setups = await load(setupFiles, true);
    const setupLeak = setups.find(({ leak }) => leak)?.leak;
    if (setupLeak) return tests.map(() => ({ reason: `in the setup, ${setupLeak}` }));
    return (await load(tests, false)).map((test) => ({
      reason: test.leak ?? (test.usesStillport ? undefined : "it does not import stillport/vitest"),
      leavesState: [test, ...setups].some((module) => module.keepsState),
    }));
  };
}
