import { expect, test } from "stillport/vitest";
import { report } from "./report-ports.ts";

test.for([1, 2, 3, 4, 5, 6, 7, 8])("report %i", async (id, { ports, http, clock, fs, email }) => {
  http.get("https://api.test/reports/:id", [{ status: 503 }, { json: { title: `Report ${id}` } }]);

  await clock.run(() => report(ports, id));

  expect(http.requests).toHaveLength(2);
  expect(fs).toHaveFiles({ [`/report-${id}.txt`]: `Report ${id}` });
  expect(email).toHaveSent([{ from: "app@example.com", to: "ada@example.com", subject: `Report ${id}` }]);
});
