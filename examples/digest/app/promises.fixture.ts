import assert from "node:assert/strict";
import type { FakePorts } from "stillport/fakes";
import { store } from "../store/store.js";
import { render } from "./report.js";
import { ADA, BOB } from "./world.fixture.js";

/** How many mails an address has had. */
export const mailsTo = ({ email }: FakePorts, address: string): number =>
  email.sent.filter(({ accepted }) => accepted.includes(address)).length;

/** What must hold of `comet` whatever has failed, and wherever the process has died. */
export async function assertSafe(fakes: FakePorts): Promise<void> {
  for (const address of [ADA, BOB]) {
    assert.ok(mailsTo(fakes, address) <= 1, `${address} got the digest ${mailsTo(fakes, address)} times`);
  }
  const digest = await store.find("comet");
  const stored = digest && render(digest);
  const report = fakes.fs.tree()["/reports/comet.txt"];
  if (report !== undefined) assert.equal(report, stored, "The report is not the whole of the stored digest");
  for (const { text } of fakes.email.sent) assert.equal(text, stored, "A mail is not the stored digest");
}
