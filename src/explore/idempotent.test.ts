import { expect, test } from "vitest";
import { assertIdempotent } from "./index.js";

class Repo {
  rows = new Map<string, number>();
  async add(key: string) {
    this.rows.set(key, (this.rows.get(key) ?? 0) + 1);
  }
}

test("an act that is refused the second time, and changes nothing, passes", async () => {
  const result = await assertIdempotent(({ fs }) => ({
    act: () => fs.mkdir("/a"),
    snapshot: () => fs.tree(),
  }));
  expect(result).toEqual({ runs: 1, stoppedShort: false });
});

test("a change is found in live state, even though the act failed", async () => {
  const exploring = assertIdempotent(({ journal }) => {
    const state = new Repo();
    const repo = journal.record("repo", state);
    return {
      act: () => repo.add("ada").then(() => Promise.reject(new Error("late"))),
      snapshot: () => state,
      mayFail: true,
    };
  });
  await expect(exploring).rejects.toThrow(/snapshot.rows.ada was 1, then 2\n[^]*-- the second act --/);
});

test("a recorded object can be the snapshot", async () => {
  const exploring = assertIdempotent(({ journal }) => {
    const repo = journal.record("repo", new Repo());
    return { act: () => repo.add("ada"), snapshot: () => ({ repo }) };
  });
  await expect(exploring).rejects.toThrow("snapshot.repo.rows.ada was 1, then 2");
});

test.each([
  [undefined, "needs a `snapshot` step"],
  [() => {}, "cannot be compared"],
  [() => ({ cache: new WeakMap() }), "cannot be compared"],
  [() => new WeakMap(), "cannot be compared"],
  [() => Promise.reject(new Error("broken")), "`snapshot` threw Error: broken"],
])("snapshot %# is refused", async (snapshot, message) => {
  await expect(assertIdempotent(({ fs }) => ({ act: () => fs.mkdir("/a"), snapshot }))).rejects.toThrow(
    message,
  );
});
