import { describe, expect, test } from "vitest";
import {
  assertDeterministic,
  assertIdempotent,
  exploreSchedules,
  type Scenario,
  sweepFaults,
} from "./index.js";

const mail = { to: "ada@example.com" };

test("a check that gives false fails the run", async () => {
  const sweep = sweepFaults(({ email }) => ({
    act: () => email.send(mail).catch(() => email.send(mail)),
    check: () => email.sent.length <= 1,
  }));
  await expect(sweep).rejects.toThrow("The check gave false.");
});

describe.each([sweepFaults, exploreSchedules, assertDeterministic, assertIdempotent])(
  "explorer %#",
  (explore) => {
    const reading =
      (steps: object): Scenario =>
      ({ fs }) => ({ act: () => fs.readFile("/a"), snapshot: () => fs.tree(), ...steps });

    test("fails on a check that is always false", async () => {
      await expect(explore(reading({ check: async () => false }), { files: { "/a": "" } })).rejects.toThrow(
        "The check gave false.",
      );
    });

    test("fails on an act that fails with no fault, whatever the check reads", async () => {
      await expect(explore(reading({ check: (_outcome: unknown) => {} }))).rejects.toThrow(
        /with no fault and no added latency.\n\n`act` threw Error: ENOENT[^]*add `mayFail: true`/,
      );
    });

    test("lets it fail with mayFail", async () => {
      expect(await explore(reading({ mayFail: true }))).toMatchObject({ stoppedShort: false });
    });

    test("refuses an act that calls no port", async () => {
      await expect(explore(reading({ act() {} }))).rejects.toThrow("its act made no port call");
    });
  },
);

test("a name in `only` that matches no call is refused", async () => {
  const sweep = sweepFaults(({ email }) => ({ act: () => email.send(mail) }), {
    only: ["email", "http", "store.sav"],
  });
  await expect(sweep).rejects.toThrow(
    'sweepFaults refused the option `only`: the act makes no call to "store.sav".',
  );
});
