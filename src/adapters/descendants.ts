/**
 * Finds and signals the processes that a child has started. A process group would be simpler, but Node
 * can only make one along with a new session, where Ctrl-C and the terminal no longer reach the child.
 */

interface Listed {
  readonly pid: number;
  readonly parent: number;
  readonly session?: string | undefined;
}

/** Empty for a process that has gone, or is another user's. */
function readProc(pid: number | string, file: string): string {
  try {
    return process.getBuiltinModule("node:fs").readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** The living processes, as Linux lists them. */
function listFromProc(): Listed[] {
  const names = process.getBuiltinModule("node:fs").readdirSync("/proc");
  return names.filter(Number).flatMap((name) => {
    const stat = readProc(name, "stat");
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return stat && state !== "Z" ? { pid: Number(name), parent: Number(parent), session } : [];
  });
}

/** The living processes, as `ps` lists them. None where there is no `ps`. */
function listFromPs(): Listed[] {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="]);
  return Array.from(String(stdout).matchAll(/^ *(\d+) +(\d+) +[^Z ]/gm), ([, pid, parent]) => ({
    pid: Number(pid),
    parent: Number(parent),
  }));
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** What one child has started. */
export class Descendants {
  /** A variable for the child to hand down. On Linux it identifies a descendant whose parent has gone. */
  readonly mark: string = `STILLPORT_RUN_${process.pid}_${process.hrtime.bigint()}`;
  #known = new Set<number>();

  /** Looks for them anew. `child` is its pid, as long as it lives. */
  find(child: number | undefined): void {
    const all = process.getBuiltinModule("node:fs").existsSync("/proc/self/stat")
      ? listFromProc()
      : listFromPs();
    const ours = all.find(({ pid }) => pid === process.pid)?.session;
    const childrenOf = new Map<number, number[]>();
    const found = new Set<number>();
    for (const { pid, parent, session } of all) {
      if (!childrenOf.get(parent)?.push(pid)) childrenOf.set(parent, [pid]);
      // An orphan in a session of its own is a daemon, which others may be using.
      const isMarked = ours && session === ours && readProc(pid, "environ").includes(`${this.mark}=`);
      if (pid === child || this.#known.has(pid) || isMarked) found.add(pid);
    }
    for (const pid of found) for (const next of childrenOf.get(pid) ?? []) found.add(next);
    found.delete(child!);
    this.#known = found;
  }

  /** Signals those that were found. Gives false if none was there to get it. */
  kill(signal: NodeJS.Signals | 0): boolean {
    return [...this.#known].filter((pid) => send(pid, signal)).length > 0;
  }
}
