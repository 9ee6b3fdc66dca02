// Needs git, which `npm test` must not.
import { expect } from "vitest";
import { seedEnv } from "../../src/harness/index.js";
import { test } from "../../src/vitest/index.js";
import { run } from "../support/run.js";

test("after seedEnv, Git fails where it would ask for a password", async ({ tempDir: dir }) => {
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    XDG_CONFIG_HOME: dir,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ASKPASS: undefined,
    LC_ALL: "C",
  };
  seedEnv({}, { env });
  const script = "printf 'protocol=https\\nhost=git.invalid\\n\\n' | git credential fill";
  const { code, output } = await run("sh", ["-c", script], dir, env);
  expect([code, output]).toEqual([128, expect.stringContaining("terminal prompts disabled")]);
});
