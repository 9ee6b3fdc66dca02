import { Directory, type Node } from "./inodes.js";

/** What inotify tells apart. Two events in a row are merged only if they are of one kind. */
export type Kind = "attributes" | "contents" | "came" | "left" | "moved" | "deleted" | "unwatched";

export interface Listener {
  readonly isRecursive: boolean;
  /** `name` is raw and relative to what is watched. It is undefined for that thing itself. */
  hear(kind: Kind, name: string | undefined, isDirectory: boolean): void;
}

/** Linux's inotify: who watches which inode, and what each is told. */
export class Events {
  readonly #listeners = new Map<Node, Set<Listener>>();

  /** Gives a function that stops listening. */
  listen(node: Node, listener: Listener): () => void {
    const listeners = this.#listeners.get(node) ?? new Set();
    this.#listeners.set(node, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** Tells those who watch `node` itself. */
  self(node: Node, kind: Kind): void {
    if (this.#listeners.size === 0) return;
    for (const listener of this.#listeners.get(node) ?? [])
      listener.hear(kind, undefined, node instanceof Directory);
  }

  /** Tells those who watch `directory`, and those who watch all that is under one of its ancestors. */
  entry(directory: Directory, name: string, kind: Kind, isDirectory = false): void {
    if (this.#listeners.size === 0) return;
    for (let at = directory, path = name; ; path = `${at.name}/${path}`, at = at.parent) {
      for (const listener of this.#listeners.get(at) ?? []) {
        if (at === directory || listener.isRecursive) listener.hear(kind, path, isDirectory);
      }
      if (at.parent === at || at.isRemoved) return;
    }
  }

  changed(node: Node, kind: Kind): void {
    if (node.parent && node.parent !== node)
      this.entry(node.parent, node.name, kind, node instanceof Directory);
    this.self(node, kind);
  }

  /** A watch follows an inode and not a path, so it ends here, even if the path is made again. */
  deleted(node: Node): void {
    this.self(node, "deleted");
    this.self(node, "unwatched");
    this.#listeners.delete(node);
  }
}
