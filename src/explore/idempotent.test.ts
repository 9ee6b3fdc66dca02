import { describe, expect, test } from "vitest";
import type { FakePorts } from "../fakes/index.js";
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

describe("timers that an act leaves", () => {
  const counting = (act: (count: () => void, ports: FakePorts) => () => unknown, noise = () => 0) =>
    assertIdempotent((ports) => {
      const state = { count: 0, id: noise() };
      return { act: act(() => void state.count++, ports), snapshot: () => state };
    });

  const once = (count: () => void, { clock }: FakePorts) => {
    let timer: unknown;
    return () => (timer ??= clock.setTimeout(count, 10));
  };

  test.each([10, 30 * 86_400_000])("work that is done twice after %i ms is found", async (ms) => {
    await expect(
      counting(
        (count, { clock }) =>
          () =>
            void clock.sleep(ms).then(count),
      ),
    ).rejects.toThrow(/snapshot.count was 1, then 2\n[^]*-- the timers that were left --/);
  });

  test("work that is done once passes", async () => {
    expect(await counting(once)).toEqual({ runs: 2, stoppedShort: false });
  });

  test("the first act's timer may fire during the second act", async () => {
    const slowly = (count: () => void, ports: FakePorts) => {
      const act = once(count, ports);
      return () => ports.clock.sleep(50).then(act);
    };
    expect(await counting(slowly)).toMatchObject({ runs: 2 });
  });

  test("a key that expires by a timer still guards the second act", async () => {
    const result = await counting((count, { clock }) => {
      let isSeen = false;
      return () => {
        if (!isSeen) clock.setTimeout(count, 10);
        isSeen = true;
        clock.setTimeout(() => (isSeen = false), 1000);
      };
    });
    expect(result.runs).toBe(2);
  });

  test("a change is not excused because a timer later undoes it", async () => {
    const exploring = assertIdempotent(({ clock }) => {
      let hits = 0;
      return { act: () => (hits++, clock.setTimeout(() => (hits = 0), 10)), snapshot: () => hits };
    });
    await expect(exploring).rejects.toThrow("snapshot was 1, then 2");
  });

  test("a heartbeat is followed for the same time in both runs", async () => {
    const result = await counting((count, { clock }) => {
      let timer: unknown;
      return () => [(timer ??= clock.setInterval(count, 10)), clock.timeout(5)];
    });
    expect(result.runs).toBe(2);
  });

  test("state that differs in every run is compared within one", async () => {
    expect(await counting(once, Math.random)).toMatchObject({ runs: 3 });
    await expect(
      counting(
        (count, { clock }) =>
          () =>
            clock.setTimeout(count, 10),
        Math.random,
      ),
    ).rejects.toThrow("snapshot.count was 1, then 2");
  });

  test("timers that change nothing cost no second run", async () => {
    expect(
      await counting(
        (_count, { clock }) =>
          () =>
            clock.timeout(10),
      ),
    ).toMatchObject({ runs: 1 });
  });
});

test("an act that keeps its timer as private state is compared without the fakes behind it", async () => {
  class Job {
    #timer: unknown;
    start({ clock }: FakePorts) {
      clock.now();
      return (this.#timer ??= clock.setTimeout(() => {}, 10));
    }
  }
  const result = await assertIdempotent((ports) => {
    const job = new Job();
    return { act: () => job.start(ports), snapshot: () => job };
  });
  expect(result.stoppedShort).toBe(false);
});
