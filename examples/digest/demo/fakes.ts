import assert from "node:assert/strict";
import { email } from "stillport/context";
import { ExplorationError, type Scenario, sweepFaults } from "stillport/explore";
import type { FakePorts } from "stillport/fakes";
import { getStepMetadata } from "workflow";
import type { Digest } from "../app/digest.js";
import { type Delivery, mail } from "../app/mail.js";
import { assertSafe } from "../app/promises.fixture.js";
import { render } from "../app/report.js";
import { arrange, runDigest } from "../app/world.fixture.js";
import { store } from "../store/store.js";
import { fit, say } from "./print.js";

export async function underFakes(fakes: FakePorts): Promise<void> {
  const { ai, clock, http, journal } = fakes;
  await arrange(fakes);
  http.get("/a/tail", { status: 503 }, { times: 1 });
  ai.reply([{ error: { status: 429, headers: { "retry-after": "600" } } }]);
  say("No socket, disk or timer is touched. This time the model also asks for a ten-minute wait.\n");

  const result = await clock.run(() => runDigest("comet"));
  assert.deepEqual(result, { status: "ready", report: "/reports/comet.txt", mail: { sent: 2 } });
  const calls = journal.timeline().split("\n");
  say(fit(calls.filter((call) => / {2}(http|ai|store|fs|email)\./.test(call)).join("\n")), 2);
  say(`\n✓ ${clock.monotonic() / 1000} seconds passed on the virtual clock, and nobody waited for them.`);
}

/** The mail step as most people first write it: send, and then record that it was sent. */
async function sendThenRecord(digest: Digest, address: string): Promise<Delivery> {
  const claim = { eventId: digest.eventId, address, token: getStepMetadata().stepId };
  if ((await store.claim(claim)) === "sent") return "already-sent";
  await email.send({
    from: "digest@example.com",
    to: address,
    subject: digest.headline,
    text: render(digest),
  });
  await store.confirm(claim);
  return "sent";
}

function scenario(otherMail?: typeof mail): Scenario {
  return async (fakes) => {
    await arrange(fakes);
    if (otherMail) fakes.journal.on(mail).answers(otherMail);
    const run = (): Promise<unknown> => runDigest("comet");
    return { act: run, recover: run, check: () => assertSafe(fakes) };
  };
}

export async function sweep(): Promise<void> {
  say(
    "sweepFaults reruns the job once for each way in which each call can fail, and crashes it at each call.",
  );
  say("Here the mail step is swapped for the obvious one: skip it if it was sent, send, record it.\n");
  const failure = await sweepFaults(scenario(sendThenRecord), { only: "email" }).catch(
    (error: unknown) => error,
  );
  assert.ok(failure instanceof ExplorationError, "The sweep did not find the bug");
  assert.match(failure.message, /got the digest 2 times/);
  say(failure.message.split("\n=== 2 ")[0]!.replaceAll(/^ +\+.*/gm, fit), 2);

  say("\nThe real step never resends a mail that may have gone. Now every port is swept:");
  const { runs } = await sweepFaults(scenario());
  say(`\n✓ ${runs} runs, and none sent a second mail.`);
}
