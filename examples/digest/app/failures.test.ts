import { expect, test } from "stillport/vitest";
import { tryLater } from "./failures.js";

test.for([
  { attempt: 1, asked: undefined, ms: 1000 },
  { attempt: 3, asked: undefined, ms: 4000 },
  { attempt: 1, asked: "30", ms: 30_000 },
  { attempt: 3, asked: "1", ms: 4000 },
  { attempt: 1, asked: "Tue, 01 Jan 2030 00:01:00 GMT", ms: 60_000 },
  { attempt: 1, asked: "soon", ms: 1000 },
  { attempt: 1, asked: "86400", ms: 900_000 },
])(
  "attempt $attempt, asked to wait $asked, waits $ms ms",
  ({ attempt, asked, ms }, { clock, logger, workflow }) => {
    workflow.setStep({ attempt });
    expect(tryLater("Busy", asked).retryAfter).toEqual(new Date(clock.now() + ms));
    expect(logger).toHaveLogged([`Attempt ${attempt} failed: Busy`]);
  },
);
