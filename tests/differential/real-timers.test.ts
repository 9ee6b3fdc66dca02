import { setTimeout as sleep } from "node:timers/promises";
import axios from "axios";
import OpenAI from "openai";
import { createNodePorts } from "stillport/adapters";
import type { Ports } from "stillport";
import { describe, expect, test } from "stillport/vitest";
import { Stripe } from "stripe";
import { vi } from "vitest";
import { serveHere } from "../support/servers.js";

test("a real timer takes its place among virtual ones", async ({ clock }) => {
  const order: [string, number][] = [];
  const note = (name: string) => () => order.push([name, clock.monotonic()]);
  await clock.run(() =>
    Promise.all([
      clock.sleep(60_000).then(note("long")),
      sleep(200)
        .then(note("real"))
        .then(() => sleep(20))
        .then(note("second real")),
      clock.sleep(10).then(note("short")),
    ]),
  );
  expect(order).toEqual([
    ["short", 10],
    ["real", 200],
    ["second real", 220],
    ["long", 60_000],
  ]);
});

test("one that starts before advance is waited for, and one that is due later is not", async ({ clock }) => {
  const fired: number[] = [];
  const timers = [20, 60_000].map((ms) => setTimeout(() => fired.push(ms), ms));
  await clock.advance(59_000);
  timers.forEach(clearTimeout);
  expect(fired).toEqual([20]);
});

test("a real interval ticks as often as it would", async ({ clock }) => {
  let ticks = 0;
  const interval = setInterval(() => ticks++, 20);
  await clock.advance(70);
  clearInterval(interval);
  expect(ticks).toBe(3);
});

test("a poll on setTimeout(0) lets time move", async ({ clock }) => {
  const signal = clock.timeout(20);
  await clock.run(async () => {
    while (!signal.aborted) await sleep(0);
  });
  expect(signal.aborted).toBe(true);
});

test("a long one is a problem that names its origin and the fixes", async ({ clock, journal }) => {
  const timer = setTimeout(() => {}, 30_000);
  await expect(clock.advance(60_000)).rejects.toThrow(
    /^The clock cannot pass a real timer of 30s, made at \S+real-timers\.test\.ts:\d+:\d+, .*clock\.sleep.*stillport\(\{ bridge: true \}\)/,
  );
  clearTimeout(timer);
  expect([clock.monotonic(), journal.takeProblems()]).toMatchObject([0, [{ kind: "real" }]]);
});

test.extend({ portOptions: { limits: { realWaitMs: 50 } } })(
  "so are short ones that add up",
  async ({ clock, journal }) => {
    const interval = setInterval(() => {}, 20);
    await expect(clock.advance(60_000)).rejects.toThrow("cannot pass a real interval of 20ms");
    clearInterval(interval);
    journal.takeProblems();
  },
);

test("two that a jump of virtual time puts out of order are a problem", async ({ clock, journal }) => {
  const limit = setTimeout(() => {}, 1000);
  await expect(clock.run(() => clock.sleep(990).then(() => sleep(50)))).rejects.toThrow("out of order");
  clearTimeout(limit);
  journal.takeProblems();
});

test.for(
  Object.entries({
    "AbortSignal.timeout": () => AbortSignal.timeout(30),
    "a timer with no ref": () => {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), 30).unref();
      return controller.signal;
    },
  }),
)("%s cuts a virtual delay short", async ([, limit], { clock, http, journal }) => {
  http.get("*", {});
  journal.on(http.fetch).delays(60_000);
  await expect(clock.run(() => http.fetch("https://a.test", { signal: limit() }))).rejects.toThrow("aborted");
  expect(clock.monotonic()).toBe(30);
});

test("a sleep with no ref is waited for", async ({ clock }) => {
  const first = () => Promise.race([sleep(20, "real", { ref: false }), clock.sleep(60_000)]);
  expect(await clock.run(first)).toBe("real");
});

test("a signal whose call has ended is passed, and is a problem if it is used again too late", async ({
  clock,
  http,
  journal,
}) => {
  http.get("*", {});
  const signal = AbortSignal.timeout(10_000);
  await http.fetch("https://a.test", { signal });
  await clock.advance(60_000);
  expect(journal.takeProblems()).toEqual([]);
  await http.fetch("https://a.test", { signal });
  expect(journal.takeProblems()).toMatchObject([
    { message: expect.stringContaining("should have aborted by now") },
  ]);
});

describe("housekeeping costs no wait", () => {
  test("a timer with no ref, or one of a real client", async ({ clock, journal }) => {
    const client = journal.record("client", { start: () => setInterval(() => {}, 1000) }, { real: true });
    const timers = [setTimeout(() => {}, 10_000).unref(), client.start()];
    await clock.advance(60_000);
    timers.forEach(clearTimeout);
    expect(clock.monotonic()).toBe(60_000);
  });

  test("those of Node's fetch and server", async ({ clock, onTestFinished }) => {
    const server = await serveHere((_request, response) => response.end());
    onTestFinished(server.close);
    await (await fetch(server.url)).text();
    await clock.advance(86_400_000);
    expect(clock.monotonic()).toBe(86_400_000);
  });

  test("Vitest's own", async ({ clock }) => {
    await vi.waitFor(() => clock.advance(60_000));
    await expect.poll(() => clock.advance(60_000).then(clock.monotonic)).toBe(120_000);
  });
});

type Call = (ports: Pick<Ports, "http" | "clock">, url: URL, retries: number) => Promise<unknown>;

const SDKS: Record<string, Call> = {
  OpenAI: ({ http, clock }, url, maxRetries) =>
    new OpenAI({
      apiKey: "x",
      baseURL: url.href,
      fetch: http.fetch,
      timeout: 300,
      maxRetries,
    }).models.retrieve("m", {
      signal: clock.timeout(30_000),
    }),
  Stripe({ http, clock }, { hostname: host, port }, maxNetworkRetries) {
    const httpClient = Stripe.createFetchHttpClient(http.fetch);
    const stripe = new Stripe("x", {
      host,
      port,
      protocol: "http",
      httpClient,
      timeout: 300,
      maxNetworkRetries,
    });
    const deadline = new Promise((_resolve, reject) =>
      clock.timeout(30_000).addEventListener("abort", reject),
    );
    return Promise.race([stripe.balance.retrieve(), deadline]);
  },
  axios: ({ http, clock }, url) =>
    axios.get(url.href, {
      adapter: "fetch",
      env: { fetch: http.fetch },
      timeout: 300,
      signal: clock.timeout(30_000),
    }),
};

const SCENES = {
  "a slow answer": { statuses: [200], ms: 1000, retries: 0 },
  "a failure and a retry": { statuses: [500, 200], ms: 0, retries: 1 },
};

describe.for(Object.entries(SDKS))("%s, given http.fetch,", ([, call]) => {
  test.concurrent.for(Object.entries(SCENES))(
    "ends as against a real server after %s",
    async ([, { statuses, ms, retries }], { ports, clock, http, journal, onTestFinished }) => {
      const ending = (work: Promise<unknown>) =>
        work.then(
          () => "answered",
          (error: Error) => `${error.constructor.name}: ${error.message}`,
        );
      const left = [...statuses];
      const real = await clock.holdFor(async () => {
        const server = await serveHere((_request, response) => {
          response.writeHead(left.shift()!, { "content-type": "application/json" });
          setTimeout(() => response.end(left.length > 0 ? '{"error":{}}' : "{}"), ms);
        });
        onTestFinished(server.close);
        return ending(call(createNodePorts(), new URL(server.url), retries));
      });

      const queued = [...statuses];
      http.get("*", () => ({ status: queued.shift()!, json: queued.length > 0 ? { error: {} } : {} }));
      journal.on(http.fetch).delays(ms);
      const fake = await clock.run(() => ending(call(ports, new URL("http://api.test:8080"), retries)));
      expect([fake, queued]).toEqual([real, left]);
    },
  );
});
