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
import { runDigest } from "./orchestration.js";
import { assertSafe, mailsTo } from "./promises.fixture.js";
import { ADA, arrange, BOB, type World } from "./world.fixture.js";

/** A real model never says quite the same thing twice. */
async function arrangeFickleModel(fakes: FakePorts): Promise<World> {
  const world = await arrange(fakes);
  fakes.ai.reply(({ prompt = "" }) => ({
    object: { ...firstSentences(prompt), headline: fakes.random.uuid() },
  }));
  return world;
}

/** Runs once under faults, and again when all is well. Tells `onMissed` of a run that cost someone their mail. */
function faultedThenRerun(onMissed: (run: RunFacts) => void = () => {}): Scenario {
  return async (fakes) => {
    const world = await arrangeFickleModel(fakes);
    const run = () => runDigest(world.steps, "comet");
    return {
      act: run,
      // With a `recover`, the sweep also kills the process before and after each call.
      recover: () => assertSafe(fakes, world),
      async check(_outcome, facts) {
        await assertSafe(fakes, world);
        expect(await run()).toMatchObject({ status: "ready", report: "/reports/comet.txt" });
        await assertSafe(fakes, world);
        const missed = [ADA, BOB].filter((address) => mailsTo(fakes, address) === 0);
        expect(world.store.unconfirmed).toEqual(expect.arrayContaining(missed));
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

  test.for([
    { place: "the send", only: ["email", "store.claim", "store.confirm", "store.release", "step.mail"] },
    { place: "the report", only: ["fs", "step.report"] },
  ])("no two faults around $place make a second mail, a silent loss or half a report", async ({ only }) => {
    expect(await sweepFaults(faultedThenRerun(), { depth: 2, only })).toMatchObject({ stoppedShort: false });
  });

  test("a run outlasts any one fault but a refused API key", async () => {
    await sweepFaults(async (fakes) => {
      const { steps } = await arrange(fakes);
      return {
        act: () => runDigest(steps, "comet"),
        check: ({ ok }, { faults }) => expect(ok).toBe(!faults.some(({ fault }) => fault === "unauthorized")),
      };
    });
  });

  test("two runs at once agree on one digest, and mail each subscriber once", async () => {
    await exploreSchedules(
      async (fakes) => {
        const world = await arrangeFickleModel(fakes);
        return {
          act: () => Promise.all([runDigest(world.steps, "comet"), runDigest(world.steps, "comet")]),
          async check({ ok }) {
            await assertSafe(fakes, world);
            expect([ok, mailsTo(fakes, ADA), mailsTo(fakes, BOB)]).toEqual([true, 1, 1]);
          },
        };
      },
      { seeds: 50 },
    );
  });

  test.for(["comet", "blackout"])(
    "a run on %s a day later changes no row, file or inbox",
    async (eventId) => {
      await assertIdempotent(async (fakes) => {
        const { steps, store } = await arrangeFickleModel(fakes);
        return {
          act: () => fakes.clock.sleep(86_400_000).then(() => runDigest(steps, eventId)),
          check: ({ ok }) => expect(ok).toBe(true),
          snapshot: async () => [await store.find(eventId), fakes.fs.tree(), fakes.email.sent],
        };
      });
    },
  );
});
