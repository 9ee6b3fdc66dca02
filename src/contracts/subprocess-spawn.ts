import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import type { Child } from "../ports/subprocess.js";
import { argsOf, MISSING } from "./subprocess-programs.js";
import type { SubprocessSubject } from "./subprocess.js";

/** Reads until the output so far is as long as `expected`, and stops there. */
async function expectOutput(child: Child, expected: string): Promise<void> {
  let output = "";
  for await (const piece of child.stdout) if ((output += piece).length >= expected.length) break;
  assert.equal(output, expected);
}

/** The subprocess contract's cases for `spawn`. */
export const SPAWNING: Record<string, (subject: SubprocessSubject) => Promise<void>> = {
  "spawn answers each write as it comes, and ends with its input": async ({
    subprocess: { spawn },
    node,
  }) => {
    const child = spawn(node, argsOf("relay"));
    assert.ok(child.pid! > 0);
    for (const line of ["one\n", "two\n"]) {
      await child.stdin.write(line);
      await expectOutput(child, line);
    }
    child.stdin.end();
    assert.throws(() => child.stdin.write("late"), { code: "ERR_STREAM_WRITE_AFTER_END" });
    assert.deepEqual(await child.exited, { exitCode: 0, signal: null });
  },

  "spawn keeps output until it is read": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("fail"));
    assert.deepEqual(await child.exited, { exitCode: 3, signal: null });
    await child.stdin.write("unheard");
    assert.deepEqual([await text(child.stdout), await text(child.stderr)], ["out\n", "err\n"]);
  },

  "spawn reports a missing program through exited and the streams": async ({ subprocess }) => {
    const child = subprocess.spawn(MISSING);
    assert.deepEqual([child.pid, child.kill()], [undefined, false]);
    await assert.rejects(text(child.stdout), { code: "ENOENT" });
    await assert.rejects(child.exited, { code: "ENOENT" });
  },

  "kill sends SIGTERM, and gives false once the child has ended": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("serve"));
    await expectOutput(child, "ready\n");
    assert.throws(() => child.kill("SIGNOPE" as never), { name: "TypeError", code: "ERR_UNKNOWN_SIGNAL" });
    assert.deepEqual([child.kill("SIGWINCH"), child.kill()], [true, true]);
    assert.deepEqual(await child.exited, { exitCode: null, signal: "SIGTERM" });
    assert.equal(child.kill(), false);
  },

  "kill(0) only asks whether the child is there, and a signal may be a number": async ({
    subprocess,
    node,
  }) => {
    const child = subprocess.spawn(node, argsOf("relay"));
    assert.equal(child.kill(0), true);
    await child.stdin.write("alive");
    await expectOutput(child, "alive");
    child.kill(9);
    assert.deepEqual([await child.exited, child.kill(0)], [{ exitCode: null, signal: "SIGKILL" }, false]);
  },

  "spawn closes an input that is not piped": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("relay"), { stdio: "ignore" });
    assert.throws(() => child.stdin.write("lost"), { code: "ERR_STREAM_WRITE_AFTER_END" });
    assert.deepEqual([await text(child.stdout), await child.exited], ["", { exitCode: 0, signal: null }]);
  },

  "with reject, spawn fails exited, and each stream after its last piece": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("fail"), { reject: true });
    await assert.rejects(child.exited, { code: "ERR_CHILD_PROCESS_FAILED", exitCode: 3 });
    await expectOutput(child, "out\n");
    await assert.rejects(text(child.stdout), { exitCode: 3 });
  },

  "a child can catch a signal, and tidy up": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("tidy"));
    await expectOutput(child, "ready\n");
    child.kill();
    assert.deepEqual(
      [await text(child.stdout), await child.exited],
      ["bye\n", { exitCode: 0, signal: null }],
    );
  },

  "an aborted child fails even if it exits with 0": async ({ subprocess, node }) => {
    const controller = new AbortController();
    const child = subprocess.spawn(node, argsOf("tidy"), {
      signal: controller.signal,
      forceKillAfter: 60_000,
    });
    await expectOutput(child, "ready\n");
    controller.abort();
    await assert.rejects(child.exited, { name: "AbortError", exitCode: 0, signal: null });
    await assert.rejects(text(child.stdout), { name: "AbortError" });
  },

  "an aborted child that ignores SIGTERM gets SIGKILL": async ({ subprocess, node }) => {
    const controller = new AbortController();
    const child = subprocess.spawn(node, argsOf("stubborn"), {
      signal: controller.signal,
      forceKillAfter: 20,
    });
    await expectOutput(child, "ready\n");
    controller.abort();
    await assert.rejects(child.exited, { name: "AbortError", exitCode: null, signal: "SIGKILL" });
  },

  "killSignal is what a timeout sends": async ({ subprocess, node }) => {
    const child = subprocess.spawn(node, argsOf("serve"), { timeout: 20, killSignal: "SIGHUP" });
    await assert.rejects(child.exited, { code: "ETIMEDOUT", signal: "SIGHUP" });
  },
};
