import { portOf } from "../../engine/index.js";
import { expect, test } from "../../vitest/index.js";

const API = "https://api.test/";

test.for([{ text: "part" }, { body: ["pa", "rt"] }])(
  "a reply of %j that stalls sends that much, and ends with an abort",
  async (reply, { http, clock }) => {
    http.get(API, { ...reply, stalls: true });
    const response = await http.fetch(API, { signal: clock.timeout(5000) });
    const chunks: Uint8Array[] = [];
    const reading = clock.run(async () => {
      for await (const chunk of response.body!) chunks.push(chunk);
    });
    await expect(reading).rejects.toMatchObject({ name: "TimeoutError" });
    expect([
      String(Buffer.concat(chunks)),
      clock.monotonic(),
      response.headers.get("content-length"),
    ]).toEqual(["part", 5000, null]);
  },
);

test("a stalled body can be cancelled, and its handler hears of that", async ({ http }) => {
  const signals: AbortSignal[] = [];
  http.get(API, ({ signal }) => (signals.push(signal), { stalls: true }));
  await (await http.fetch(API)).body!.cancel();
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test("the fault `stalled` lets the server act, and leaves the read to the caller's own time limit", async ({
  http,
  clock,
}) => {
  http.get(API, { text: "abcd" });
  const call = { args: [API, { signal: clock.timeout(5000) }] } as never;
  const fault = portOf(http)!.traits.faults!(call).find(({ name }) => name === "stalled")!;
  const reader = ((await fault.strike(() => http.fetch(API), call)) as Response).body!.getReader();
  expect([fault.hangs, (await reader.read()).value]).toEqual([true, Uint8Array.of(97, 98)]);
  await expect(clock.run(() => reader.read())).rejects.toMatchObject({ name: "TimeoutError" });
  expect([clock.monotonic(), http.requests.length]).toEqual([5000, 1]);
});
