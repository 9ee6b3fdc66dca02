import { httpErrors } from "stillport/fakes";
import { expect, test } from "stillport/vitest";
import { backoffMs, BusyError, PermanentError, withBackoff } from "./failures.js";

const NOW = Date.parse("2030-01-01T00:00:00Z");

test.for([
  { attempt: 1, asked: undefined, ms: 1000 },
  { attempt: 3, asked: undefined, ms: 4000 },
  { attempt: 1, asked: "30", ms: 30_000 },
  { attempt: 3, asked: "1", ms: 4000 },
  { attempt: 1, asked: "Tue, 01 Jan 2030 00:01:00 GMT", ms: 60_000 },
  { attempt: 1, asked: "soon", ms: 1000 },
  { attempt: 1, asked: "86400", ms: 900_000 },
])("attempt $attempt, asked to wait $asked, waits $ms ms", ({ attempt, asked, ms }) => {
  expect(backoffMs(attempt, asked, NOW)).toBe(ms);
});

test("an unknown error is logged with its cause, and retried later at each attempt", async ({
  ports,
  workflow,
  logger,
}) => {
  workflow.setStep({ attempt: 3 });
  await expect(withBackoff(ports, () => Promise.reject(httpErrors.reset()))).rejects.toRetryAfter(4000);
  expect(logger).toHaveLogged(["Attempt 3 failed: fetch failed: read ECONNRESET"]);
});

test("a busy service is given the time that it asks for", async ({ ports }) => {
  await expect(withBackoff(ports, () => Promise.reject(new BusyError("Busy", "30")))).rejects.toRetryAfter(
    "30s",
  );
});

test("a permanent failure is not retried", async ({ ports }) => {
  await expect(withBackoff(ports, () => Promise.reject(new PermanentError("Gone")))).rejects.toMatchObject({
    name: "FatalError",
    message: "Gone",
  });
});
