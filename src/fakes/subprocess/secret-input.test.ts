import { errorOf } from "../../assertions/failure.fixture.js";
import { expect, test } from "../../vitest/index.js";
import { anyArgs } from "../index.js";

test.for([
  ["login --password-stdin registry.test", '"***\\n***\\n"'],
  ["auth login --with-token", '"***\\n***\\n"'],
  ["--passphrase-fd 0", '"***\\n***\\n"'],
  ["--token - upload", '"***\\n***\\n"'],
  ["secret set NAME", '"***\\n***\\n"'],
  ["--token abc upload", '"hunter2\\nhunter3\\n"'],
  ["--verbose", '"hunter2\\nhunter3\\n"'],
  ["token.ts", '"hunter2\\nhunter3\\n"'],
] as const)("the input of `tool %s` is shown as %s", async ([line, shown], { subprocess }) => {
  const args = line.split(" ");
  subprocess.command(["tool", anyArgs], {});
  await subprocess.run("tool", args, { stdin: "hunter2\nhunter3\n" });
  expect(errorOf(() => expect(subprocess).toHaveRun([{ command: "tool", args }])).message).toContain(
    `[0].stdin: not expected, received ${shown}`,
  );
});
