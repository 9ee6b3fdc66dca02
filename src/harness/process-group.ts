import {
  type ChildProcess,
  type ChildProcessByStdio,
  spawn,
  type SpawnOptions,
  spawnSync,
} from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

const IS_POSIX = process.platform !== "win32";
const POLL_MS = 10;
/** Only a process that is stuck in the kernel outlasts SIGKILL by this long. */
const KILL_WAIT_MS = 10_000;

/**
 * Reads a group's id, and then waits for its input to end. The system ends it when this process dies,
 * however that happens, so no handler here has to run.
 */
const WATCHDOG =
  'read group || exit; read _; kill -s TERM -- "-$group" || exit; sleep 1; kill -s KILL -- "-$group"';

/** Whether the group has a member that is not a zombie. In a container, nothing may ever reap those. */
function hasLiveMemberOnLinux(group: number): boolean {
  return readdirSync("/proc").some((pid) => {
    if (!/^\d+$/.test(pid)) return false;
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      const [state, itsGroup, threads] = [fields[0], Number(fields[2]), Number(fields[17])];
      return itsGroup === group && (state !== "Z" || threads > 1);
    } catch {
      // It ended after the listing.
      return false;
    }
  });
}

/** A program and all that it starts. On POSIX they do not outlive this process. */
export class ProcessGroup {
  readonly leader: ChildProcessByStdio<null, Readable, Readable>;
  readonly #watchdog: ChildProcess | undefined;
  /** Once the group is empty its id may be reused, so it is never signalled again. */
  #isOver = false;

  constructor(command: string, args: readonly string[], options: Pick<SpawnOptions, "cwd" | "env">) {
    // In a session of its own, so that what kills this process's group spares it.
    this.#watchdog = IS_POSIX
      ? spawn("/bin/sh", ["-c", WATCHDOG], { detached: true, stdio: ["pipe", "ignore", "ignore"] })
      : undefined;
    try {
      this.leader = spawn(command, args, {
        ...options,
        detached: IS_POSIX,
        stdio: ["ignore", "pipe", "pipe"],
      });
    } catch (error) {
      this.#watchdog?.kill();
      throw error;
    }
    this.#watchdog?.on("error", (error) => this.leader.emit("error", error));
    this.#watchdog?.stdin!.on("error", () => {});
    if (this.leader.pid !== undefined) this.#watchdog?.stdin!.write(`${this.leader.pid}\n`);
    this.leader.once("exit", () => this.#isRunning());
  }

  /** Sends SIGTERM, and SIGKILL after `graceMs`, and resolves when every member has ended. */
  async stop(graceMs: number): Promise<void> {
    if ((await this.#endsAfter("SIGTERM", graceMs)) || (await this.#endsAfter("SIGKILL", KILL_WAIT_MS)))
      return;
    throw new Error(`Process group ${this.leader.pid} is still running after SIGKILL.`);
  }

  async #endsAfter(signal: NodeJS.Signals, ms: number): Promise<boolean> {
    if (this.#isRunning()) {
      if (IS_POSIX) this.#signal(signal);
      else spawnSync("taskkill", ["/pid", String(this.leader.pid), "/t", "/f"]);
    }
    const deadline = performance.now() + ms;
    while (this.#isRunning() && performance.now() < deadline) await sleep(POLL_MS);
    return this.#isOver;
  }

  /** Gives false if the group has no process to signal. */
  #signal(signal: NodeJS.Signals | 0): boolean {
    try {
      return process.kill(-this.leader.pid!, signal);
    } catch {
      return false;
    }
  }

  #isRunning(): boolean {
    if (this.#isOver) return false;
    const { pid, exitCode, signalCode } = this.leader;
    if (pid !== undefined) {
      if (exitCode === null && signalCode === null) return true;
      if (IS_POSIX && this.#signal(0) && (process.platform !== "linux" || hasLiveMemberOnLinux(pid)))
        return true;
    }
    this.#isOver = true;
    this.#watchdog?.kill();
    return false;
  }
}
