import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../vitest/index.js";
import { cached, entryPath } from "./workflow-cache.js";

test("an entry is made again only when its key or an input changes, or it is damaged", async ({
  tempDir,
}) => {
  const [path, input] = [entryPath(join(tempDir, "cache"), "bundle"), join(tempDir, "input.ts")];
  let made = 0;
  const get = (key: string) => cached(path, key, async () => ({ value: ++made, inputs: [input] }));

  expect([await get("a"), await get("a"), await get("b")]).toEqual([1, 1, 2]);
  writeFileSync(input, "new");
  expect([await get("b"), await get("b")]).toEqual([3, 3]);
  writeFileSync(input, "old");
  expect(await get("b")).toBe(4);
  writeFileSync(path, "{");
  expect(await get("b")).toBe(5);
});
