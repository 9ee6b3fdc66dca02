// What one file's text says about sharing a worker. It is remembered, because parsing is most of the cost of sorting.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { environmentIn, leakIn, type Role } from "./leaks.js";
import { type Import, readSource } from "./source.js";
import { keepsState } from "./state.js";

/** What is known of a file without following its imports. */
export interface Findings {
  /** How it could affect other files in its worker. */
  readonly leak?: string;
  readonly keepsState?: boolean;
  readonly imports: readonly Import[];
}

/** Throws if the text cannot be parsed. */
export type Inspect = (text: string, path: string, role: Role) => Findings;

export const inspectFile: Inspect = (text, path, role) => {
  const environment = (role.isEntry && environmentIn(text)) || "node";
  if (environment !== "node") return { leak: `asks for the ${environment} environment`, imports: [] };
  const source = readSource(text, path);
  const leak = leakIn(source, role);
  if (leak) return { leak, imports: [] };
  return { keepsState: !role.isEntry && keepsState(source), imports: source.imports };
};

const hash = (text: string): string => createHash("sha1").update(text).digest("base64url");

/** Changes with the code beside this file, which holds the rules, and with Node, whose globals they look at. */
function rulesVersion(): string {
  const here = fileURLToPath(import.meta.url);
  const names = readdirSync(dirname(here)).filter((name) => extname(name) === extname(here));
  return hash(process.version + names.map((name) => readFileSync(join(dirname(here), name), "utf8")).join());
}

type Entry = readonly [path: string, textHash: string, findings: Findings];

/** The findings for each file, for as long as its text is the same. With a `file`, they last from run to run. */
export class FindingsCache {
  readonly #file: string | undefined;
  readonly #version = rulesVersion();
  #entries = new Map<string, Entry>();
  #isChanged = false;

  constructor(file: string | undefined) {
    this.#file = file;
    try {
      const { version, entries } = JSON.parse(readFileSync(file!, "utf8"));
      if (version === this.#version) this.#entries = new Map(entries);
    } catch {
      // A cache that is missing, damaged or half written is made again.
    }
  }

  readonly inspect: Inspect = (text, path, role) => {
    const key = `${+role.isEntry}${+role.isSetup}${path}`;
    const textHash = hash(text);
    const [, knownHash, known] = this.#entries.get(key) ?? [];
    if (knownHash === textHash) return known!;
    const findings = inspectFile(text, path, role);
    this.#entries.set(key, [path, textHash, findings]);
    this.#isChanged = true;
    return findings;
  };

  /** Writes what is new, and leaves out the files that are gone. */
  save(): void {
    if (!this.#file || !this.#isChanged) return;
    this.#isChanged = false;
    const entries = [...this.#entries].filter(([, [path]]) => existsSync(path));
    try {
      mkdirSync(dirname(this.#file), { recursive: true });
      writeFileSync(this.#file, JSON.stringify({ version: this.#version, entries }));
    } catch {
      // On a read-only disk, the next run parses the files again.
    }
  }
}
