import { EventEmitter } from "node:events";
import type { Engine, Problem } from "../../engine/index.js";
import { toText } from "./errors.js";
import type { Directory, File } from "./inodes.js";

/** Far above the process's own descriptors, so that one given to the real `node:fs` is refused there. */
const FIRST_DESCRIPTOR = 1_000_000_000;

/** What a descriptor stands for. */
export interface OpenFile {
  readonly node: File | Directory;
  readonly flags: number;
  position: number;
}

interface Origin {
  readonly path: string;
  readonly flags: number;
}

/** What the fake's `FileHandle` is known by. */
export abstract class Handle extends EventEmitter {
  abstract readonly fd: number;
  /** Its descriptor, even after it is closed. */
  abstract readonly openedAs: number;
}

/** Everything that is open on one disk. Under an explorer, what is still open at the end is a problem. */
export class Handles {
  readonly #engine: Engine;
  /** By the order of opening. A descriptor is never used again, so a timeline can always name its file. */
  readonly #origins: Origin[] = [];
  readonly #files = new Map<number, OpenFile>();
  readonly #open = new Map<unknown, readonly [kind: string, path: string]>();

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.problems.watch(this);
  }

  /** Notes that a directory or a watcher is open, until `remove`. */
  add(key: unknown, kind: string, path: string): void {
    this.#open.set(key, [kind, path]);
  }

  remove(key: unknown): void {
    this.#open.delete(key);
    this.#files.delete(key as number);
  }

  addFile(file: OpenFile, path: string): number {
    const fd = FIRST_DESCRIPTOR + this.#origins.push({ path: toText(path), flags: file.flags }) - 1;
    this.#files.set(fd, file);
    this.add(fd, "file", path);
    return fd;
  }

  file(fd: unknown): OpenFile | undefined {
    return this.#files.get(fd as number);
  }

  /** How a descriptor was opened, even if it has been closed since. */
  originOf(fd: unknown): Origin | undefined {
    return typeof fd === "number" ? this.#origins[fd - FIRST_DESCRIPTOR] : undefined;
  }

  problems(): Problem[] {
    if (!this.#engine.isExplored) return [];
    return Array.from(this.#open.values(), ([kind, path]) =>
      this.#engine.problems.create(
        "left-open",
        `The ${kind} ${JSON.stringify(toText(path))} was left open. Close it in a \`finally\` block, ` +
          "and join streams with `pipeline`, which closes them all when one fails.",
      ),
    );
  }

  dismiss(): void {
    this.#open.clear();
  }
}
