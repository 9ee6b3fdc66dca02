import { vol } from "memfs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sendMail } from "./mocks.ts";
import { report } from "./report-globals.ts";

vi.mock("node:fs/promises", async () => (await import("memfs")).fs.promises);
vi.mock("nodemailer", () => ({ createTransport: () => ({ sendMail }) }));

beforeEach(() => {
  vol.reset();
  sendMail.mockClear();
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test.for([1, 2, 3, 4, 5, 6, 7, 8])("report %i", async (id) => {
  const fetch = vi
    .fn()
    .mockResolvedValueOnce(new Response(null, { status: 503 }))
    .mockResolvedValueOnce(Response.json({ title: `Report ${id}` }));
  vi.stubGlobal("fetch", fetch);

  await Promise.all([report(id), vi.runAllTimersAsync()]);

  expect(fetch).toHaveBeenCalledTimes(2);
  expect(vol.toJSON()).toEqual({ [`/report-${id}.txt`]: `Report ${id}` });
  expect(sendMail.mock.calls).toEqual([
    [{ from: "app@example.com", to: "ada@example.com", subject: `Report ${id}` }],
  ]);
});
