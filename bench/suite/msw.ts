import { vol } from "memfs";
import { http, HttpResponse } from "msw/http";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { sendMail } from "./mocks.ts";
import { report } from "./report-globals.ts";

vi.mock("node:fs/promises", async () => (await import("memfs")).fs.promises);
vi.mock("nodemailer", () => ({ createTransport: () => ({ sendMail }) }));

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledFrame: "error" }));
afterAll(() => server.close());
beforeEach(() => {
  vol.reset();
  sendMail.mockClear();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }).setTimerTickMode("nextTimerAsync");
});
afterEach(() => {
  vi.useRealTimers();
  server.resetHandlers();
});

test.for([1, 2, 3, 4, 5, 6, 7, 8])("report %i", async (id) => {
  const answer = vi
    .fn()
    .mockReturnValueOnce(new HttpResponse(null, { status: 503 }))
    .mockReturnValueOnce(HttpResponse.json({ title: `Report ${id}` }));
  server.use(http.get("https://api.test/reports/:id", answer));

  await report(id);

  expect(answer).toHaveBeenCalledTimes(2);
  expect(vol.toJSON()).toEqual({ [`/report-${id}.txt`]: `Report ${id}` });
  expect(sendMail.mock.calls).toEqual([
    [{ from: "app@example.com", to: "ada@example.com", subject: `Report ${id}` }],
  ]);
});
