import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { bin, type Finished, ROOT, run, succeed } from "../support/run.js";
import { snippetsOf } from "../support/snippets.js";

export type Manager = "npm" | "pnpm";

/** A stranger's project, outside the checkout. */
export class Project {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
    mkdirSync(dir);
    this.write("package.json", JSON.stringify({ name: "stranger", private: true, type: "module" }));
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.dir, name), text);
  }

  /** Writes the first blocks of a page as files. */
  copyFrom(page: string, blocks = Infinity): void {
    for (const { name, code } of snippetsOf(readFileSync(join(ROOT, page), "utf8")).slice(0, blocks))
      this.write(name, code);
  }

  async install(manager: Manager, packages: readonly string[]): Promise<void> {
    if (manager === "npm") return void (await succeed("npm", ["install", ...packages], this.dir));
    // pnpm builds a package from git only if it is allowed to, by its URL and commit.
    const allowed = packages.filter((spec) => spec.startsWith("git+")).map((spec) => `stillport@${spec}`);
    this.write("pnpm-workspace.yaml", `onlyBuiltDependencies: ${JSON.stringify(allowed)}`);
    await succeed(bin("pnpm"), ["add", ...packages], this.dir);
  }

  typecheck(resolution: "nodenext" | "bundler" = "nodenext"): Promise<Finished> {
    const module = resolution === "bundler" ? "preserve" : "nodenext";
    const compilerOptions = {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      target: "es2023",
      types: ["node"],
      module,
      moduleResolution: resolution,
    };
    this.write("tsconfig.json", JSON.stringify({ compilerOptions }));
    return run(join(this.dir, "node_modules/.bin/tsc"), [], this.dir);
  }

  vitest(): Promise<string> {
    return succeed(join(this.dir, "node_modules/.bin/vitest"), ["run"], this.dir);
  }

  node(script: string, flags: readonly string[] = []): Promise<string> {
    this.write("script.mjs", script);
    return succeed(process.execPath, [...flags, "script.mjs"], this.dir);
  }
}

/** Puts the packed package into `directory`. */
export function copyTarball(directory: string): void {
  cpSync(inject("packed"), directory, { recursive: true });
}
