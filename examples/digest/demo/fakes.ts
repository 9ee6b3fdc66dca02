import assert from "node:assert/strict";
import { ExplorationError, type Scenario, sweepFaults } from "stillport/explore";
import { createFakePorts, type FakePorts } from "stillport/fakes";
import { runDigest, type Steps } from "../app/orchestration.js";
import { assertSafe } from "../app/promises.fixture.js";
import { render } from "../app/report.js";
import { arrange, SETTINGS, type World } from "../app/world.fixture.js";
import { fit, say } from "./print.js";

export async function underFakes(): Promise<void> {
  const fakes = createFakePorts();
  const { ai, clock, http, journal } = fakes;
  const { steps } = await arrange(fakes);
  http.get("/a/tail", { status: 503 }, { times: 1 });
  ai.reply([{ error: { status: 429, headers: { "retry-after": "600" } } }]);
  say("No socket, disk or timer is touched. This time the model also asks for a ten-minute wait.\n");

  const result = await clock.run(() => runDigest(steps, "comet"));
  journal.verify();
  assert.deepEqual(result, { status: "ready", report: "/reports/comet.txt", mail: { sent: 2 } });
  const calls = journal.timeline().split("\n");
  say(fit(calls.filter((call) => / {2}(http|ai|store|fs|email)\./.test(call)).join("\n")), 2);
  say(`\n✓ ${clock.monotonic() / 1000} seconds passed on the virtual clock, and nobody waited for them.`);
}

/** The mail step as most people first write it: send, and then record that it was sent. */
function sendThenRecord({ email, workflow }: FakePorts, { store }: World): Steps["mail"] {
  return workflow.step("mail", async (digest, address) => {
    const claim = { eventId: digest.eventId, address, token: workflow.getStepMetadata().stepId };
    if ((await store.claim(claim)) === "sent") return "already-sent";
    await email.send({ from: SETTINGS.from, to: address, subject: digest.headline, text: render(digest) });
    await store.confirm(claim);
    return "sent";
  });
}

function scenario(mailStep: (fakes: FakePorts, world: World) => Steps["mail"]): Scenario {
  return async (fakes) => {
    const world = await arrange(fakes);
    const run = (): Promise<unknown> => runDigest({ ...world.steps, mail: mailStep(fakes, world) }, "comet");
    return { act: run, recover: run, check: () => assertSafe(fakes, world) };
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
  say(failure.message.replaceAll(/^ +\+.*/gm, fit), 2);

  say("\nThe real step never resends a mail that may have gone. Now every port is swept:");
  const { runs } = await sweepFaults(scenario((_fakes, { steps }) => steps.mail));
  say(`\n✓ ${runs} runs, and none sent a second mail.`);
}
