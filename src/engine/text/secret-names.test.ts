import { expect, test } from "vitest";
import { isSecret, nameBefore } from "./secret-names.js";

test.for([
  ["/keys/server.pem", true],
  ["/home/ada/.ssh/id_ed25519", true],
  ["/config/token.json", true],
  ["/home/ada/.ssh/id_rsa.pub", false],
  ["/slides/talk.keynote", false],
  ["/src/token.mjs", false],
] as const)("the file %s holds a secret: %s", ([path, holdsOne]) => {
  expect(isSecret(path, "text")).toBe(holdsOne);
});

test.for([
  ["--token", "token"],
  ["Your token:", "token"],
  ["Your token: ", "token"],
  ["--token=abc", undefined],
  ["next-token", undefined],
] as const)("in a list, %j names the next item %s", ([before, name]) => {
  expect(nameBefore([before, "value", "more"], 1)).toBe(name);
});
