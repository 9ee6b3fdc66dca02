import { checkContract, subprocessContract, subprocessPrograms } from "../../contracts/index.js";
import type { Subprocess } from "../../ports/subprocess.js";
import { expect, test } from "../../vitest/index.js";
import { anyArgs, type CommandReply, createFakePorts, type FakeSubprocess } from "../index.js";

const SERVING = { stdout: "ready\n", duration: Infinity };

const REPLIES: Record<keyof typeof subprocessPrograms, CommandReply> = {
  fail: { stdout: "out\n", stderr: "err\n", exitCode: 3 },
  report: ({ args, cwd, env }) => ({
    stdout: JSON.stringify({ args: args.slice(3), cwd, greeting: env.GREETING }),
  }),
  copy: ({ stdin }) => ({ stdout: stdin }),
  async relay(_command, { stdin, stdout }) {
    for await (const piece of stdin) stdout.write(piece);
  },
  binary: { stdout: Uint8Array.of(0, 255, 195) },
  die: { signal: "SIGKILL" },
  serve: SERVING,
  tidy(_command, program) {
    program.on("SIGTERM", () => {
      program.stdout.write("bye\n");
      program.exit();
    });
    return SERVING;
  },
  stubborn(_command, program) {
    program.on("SIGTERM", () => {});
    return SERVING;
  },
};

function subjectOf(fake: FakeSubprocess, subprocess: Subprocess = fake) {
  fake.command(["/no/such/program", anyArgs], { error: "ENOENT" });
  for (const [name, source] of Object.entries(subprocessPrograms)) {
    fake.command(["node", "-e", source, anyArgs], REPLIES[name as keyof typeof REPLIES]);
  }
  return { subprocess, node: "node", directory: "/tmp" };
}

test.for(subprocessContract)("$name", async ({ run }, { subprocess, clock }) => {
  await clock.run(() => run(subjectOf(subprocess)));
  expect([subprocess.running, clock.pending]).toEqual([[], []]);
});

test("the contract fails a port that trims output", async () => {
  const check = checkContract(subprocessContract, (run) => {
    const { subprocess, clock } = createFakePorts();
    const trimming: Subprocess["run"] = (...call) =>
      subprocess.run(...call).then((result) => ({ ...result, stderr: result.stderr.trim() }));
    return clock.run(() => run(subjectOf(subprocess, { ...subprocess, run: trimming })));
  });
  await expect(check).rejects.toThrow("2 of 38 contract cases failed:\n- run gives both streams");
});
