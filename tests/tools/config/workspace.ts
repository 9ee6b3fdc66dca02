import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { bin, ROOT, succeed } from "../../support/run.js";

export type Files = Record<string, string>;

export function write(directory: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
}

export function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, "junction");
}

/** Builds the package where a user has it, and gives a function that makes a project which has installed it. */
export function useWorkspace(): (files: Files) => string {
  let home = "";
  beforeAll(async () => {
    home = realpathSync(mkdtempSync(join(tmpdir(), "stillport-")));
    const installed = join(home, "node_modules/stillport");
    await succeed(bin("tsc"), [
      "-p",
      "tsconfig.build.json",
      "--noCheck",
      "--outDir",
      join(installed, "dist"),
    ]);
    for (const name of ["package.json", "oxlint.json"]) cpSync(join(ROOT, name), join(installed, name));
    const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    for (const name of [...Object.keys(dependencies), "vitest", "oxlint"])
      link(join(ROOT, "node_modules", name), join(home, "node_modules", name));
  });
  afterAll(() => rmSync(home, { recursive: true, force: true }));

  return (files) => {
    const directory = mkdtempSync(join(home, "project-"));
    write(directory, { "package.json": '{ "type": "module" }', ".gitignore": "node_modules", ...files });
    link(join(home, "node_modules/stillport"), join(directory, "node_modules/stillport"));
    return directory;
  };
}
