import {
  assertIdempotent,
  exploreSchedules,
  type RunFacts,
  type Scenario,
  sweepFaults,
} from "stillport/explore";
import type { FakePorts } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import { firstSentences } from "../stand-ins/model.js";
import type { InMemoryStore } from "../store/store.fake.js";
import { store } from "../store/store.js";
import { mail } from "./mail.js";
import { assertSafe, mailsTo } from "./promises.fixture.js";
import { saveReport } from "./report.js";
import { ADA, arrange, BOB, COMET, runDigest } from "./world.fixture.js";

/** A real model never says quite the same thing twice. */
async function arrangeFickleModel(fakes: FakePorts): Promise<InMemoryStore> {
  const rows = await arrange(fakes);
  fakes.ai.reply(({ prompt = "" }) => ({
    object: { ...firstSentences(prompt), headline: fakes.random.uuid() },
  }));
  return rows;
}

/** Runs once under faults, and again when all is well. Tells `onMissed` of a run that cost someone their mail. */
function faultedThenRerun(onMissed: (run: RunFacts) => void = () => {}): Scenario {
  return async (fakes) => {
    const rows = await arrangeFickleModel(fakes);
    const run = () => runDigest("comet");
    return {
      act: run,
      // With a `recover`, the sweep also kills the process before and after each call.
      recover: () => assertSafe(fakes),
      async check(_outcome, facts) {
        await assertSafe(fakes);
        expect(await run()).toMatchObject({ status: "ready", report: "/reports/comet.txt" });
        await assertSafe(fakes);
        const missed = [ADA, BOB].filter((address) => mailsTo(fakes, address) === 0);
        expect(rows.unconfirmed).toEqual(expect.arrayContaining(missed));
        missed.forEach(() => onMissed(facts));
      },
    };
  };
}

describe("whatever happens", { timeout: 120_000 }, () => {
  test("no fault or crash sends a second mail, and these alone lose one, which stays on record", async () => {
    const losses = new Set<string>();
    await sweepFaults(
      faultedThenRerun(({ faults }) =>
        losses.add(faults.map(({ call, fault }) => `${call}: ${fault}`).join()),
      ),
    );
    expect([...losses]).toEqual([
      "store.claim: crash-after",
      "email.send: timeout",
      "email.send: crash-before",
    ]);
  });

  // Pairs of faults take thousands of runs, so these try one step alone, with the light step's retries.
  test.for([
    { place: "the send", step: () => mail(COMET, ADA), only: ["email", "store", "step"] },
    { place: "the report", step: () => saveReport(COMET), only: ["fs", "step"] },
  ])(
    "no two faults around $place make a second mail, a silent loss or half a report",
    async ({ step, only }) => {
      const scenario: Scenario = async (fakes) => {
        const rows = await arrange(fakes);
        await rows.save(COMET);
        const retried = fakes.workflow.step("step", step as () => Promise<string>);
        return {
          act: () => retried(),
          recover: () => assertSafe(fakes),
          async check() {
            await assertSafe(fakes);
            await Promise.all([mail(COMET, ADA), saveReport(COMET)]);
            await assertSafe(fakes);
            expect(mailsTo(fakes, ADA) + rows.unconfirmed.length).toBeGreaterThan(0);
          },
        };
      };
      expect(await sweepFaults(scenario, { depth: 2, only })).toMatchObject({ stoppedShort: false });
    },
  );

  test("a run outlasts any one fault but a refused API key", async () => {
    await sweepFaults(async (fakes) => {
      await arrange(fakes);
      return {
        act: () => runDigest("comet"),
        check: ({ ok }, { faults }) => expect(ok).toBe(!faults.some(({ fault }) => fault === "unauthorized")),
      };
    });
  });

  test("two runs at once agree on one digest, and mail each subscriber once", async () => {
    await exploreSchedules(
      async (fakes) => {
        await arrangeFickleModel(fakes);
        return {
          act: () => Promise.all([runDigest("comet"), runDigest("comet")]),
          async check({ ok }) {
            await assertSafe(fakes);
            expect([ok, mailsTo(fakes, ADA), mailsTo(fakes, BOB)]).toEqual([true, 1, 1]);
          },
        };
      },
      { seeds: 10 },
    );
  });

  test.for(["comet", "blackout"])(
    "a run on %s a day later changes no row, file or inbox",
    async (eventId) => {
      await assertIdempotent(async (fakes) => {
        await arrangeFickleModel(fakes);
        return {
          act: () => fakes.clock.sleep(86_400_000).then(() => runDigest(eventId)),
          check: ({ ok }) => expect(ok).toBe(true),
          snapshot: async () => [await store.find(eventId), fakes.fs.tree(), fakes.email.sent],
        };
      });
    },
  );
});
