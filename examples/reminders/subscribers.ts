import type { FileSystem } from "stillport";

export interface Subscriber {
  readonly address: string;
  /** When the next reminder is due, in epoch milliseconds. */
  readonly dueAt: number;
}

/** The application's own port. */
export interface Subscribers {
  /** Those whose reminder is due at `time`, in the order in which they joined. */
  due(time: number): Promise<Subscriber[]>;
  /** Adds a subscriber, or moves the reminder of one who is there. */
  save(subscriber: Subscriber): Promise<void>;
  remove(address: string): Promise<void>;
}

/** Keeps subscribers in a JSON file, for one process at a time. */
export function createFileSubscribers(fs: FileSystem, path: string): Subscribers {
  async function read(): Promise<Map<string, Subscriber>> {
    const all = (await fs.exists(path)) ? (JSON.parse(await fs.readFile(path, "utf8")) as Subscriber[]) : [];
    return new Map(all.map((subscriber) => [subscriber.address, subscriber]));
  }

  async function change(edit: (all: Map<string, Subscriber>) => unknown): Promise<void> {
    const all = await read();
    edit(all);
    await fs.writeFile(`${path}.new`, JSON.stringify([...all.values()]));
    await fs.rename(`${path}.new`, path);
  }

  return {
    due: async (time) => [...(await read()).values()].filter(({ dueAt }) => dueAt <= time),
    save: (subscriber) => change((all) => all.set(subscriber.address, subscriber)),
    remove: (address) => change((all) => all.delete(address)),
  };
}
