import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const BENCH = fileURLToPath(new URL(".", import.meta.url));

/** Milliseconds for one operation. */
export interface Sample {
  readonly wall: number;
  readonly cpu: number;
  /** The memory that is still held afterwards. */
  readonly bytes?: number;
}

/** What the command line asked for. */
export interface Settings {
  readonly isQuick: boolean;
  /** The figures go into docs/speed.md. */
  readonly isForManual: boolean;
  /** The time that figures and verdicts are made from. */
  readonly time: "wall" | "cpu";
  picks(name: string): boolean;
}

/** Runs a program in bench/ and gives its output. Throws with the output if it fails. */
export function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: BENCH,
    encoding: "utf8",
    env: { ...process.env, NO_COLOR: "1", ...env },
    timeout: 600_000,
  });
  if (status !== 0) throw new Error(`Failed: ${args.join(" ")}\n${stdout}${stderr}`, { cause: error });
  return stdout;
}

/** Runs Node, and gives the JSON on the last line of its output. */
export function report<T = Sample>(...args: string[]): T {
  return JSON.parse(run(process.execPath, args).trimEnd().split("\n").at(-1)!) as T;
}

/** Measures a workload in a new process: for `budgetMs` after as long a warm-up or, with 0, just once. */
export function sampleOf(module: string, name: string, size: number, budgetMs: number): Sample {
  return report("child.ts", module, name, String(size), String(budgetMs));
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Shows what is running, on a terminal only. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
