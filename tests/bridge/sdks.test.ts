// Each library is made at import, as applications do, and is given no fetch, agent or clock.
import "stillport/bridge";
import { createRequire } from "node:module";
import Anthropic from "@anthropic-ai/sdk";
import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import axios from "axios";
import got from "got";
import OpenAI from "openai";
import pRetry from "p-retry";
import { sweepFaults, assertDeterministic } from "stillport/explore";
import type { FakePorts, HttpReply } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";
import Stripe from "stripe";

const debounce: typeof import("lodash").debounce = createRequire(import.meta.url)("lodash/debounce");
const stripe = new Stripe("sk_test_1", { maxNetworkRetries: 1, timeout: 30_000 });
const openai = new OpenAI({ apiKey: "k", maxRetries: 1, timeout: 30_000 });
const anthropic = new Anthropic({ apiKey: "k", maxRetries: 1, timeout: 30_000 });
const s3 = new S3Client({
  region: "eu-west-1",
  credentials: { accessKeyId: "a", secretAccessKey: "b" },
  maxAttempts: 2,
  requestHandler: { requestTimeout: 30_000, throwOnRequestTimeout: true },
});
const URL = "https://api.test/thing";

const CLIENTS: Record<string, { call(): Promise<unknown>; ok?: HttpReply; timeout: RegExp }> = {
  stripe: { call: async () => (await stripe.customers.create({ name: "Ada" })).id, timeout: /timeout/ },
  openai: { call: async () => (await openai.models.retrieve("m")).id, timeout: /timed out/ },
  anthropic: { call: async () => (await anthropic.models.retrieve("m")).id, timeout: /timed out/ },
  got: {
    call: async () =>
      (await got(URL, { retry: { limit: 1 }, timeout: { request: 30_000 } }).json<{ id: string }>()).id,
    timeout: /Timeout awaiting 'request'/,
  },
  "axios under p-retry": {
    call: () => pRetry(async () => (await axios.get(URL, { timeout: 30_000 })).data.id, { retries: 1 }),
    timeout: /timeout of 30000ms/,
  },
  S3: {
    call: async () =>
      (await s3.send(new GetObjectCommand({ Bucket: "b", Key: "k" }))).Body!.transformToString(),
    ok: { text: "one" },
    timeout: /30000 ms/,
  },
};

describe.for(Object.entries(CLIENTS))("%s", ([, { call, ok = { json: { id: "one" } }, timeout }]) => {
  test("retries a 503 after a virtual wait", async ({ clock, http }) => {
    http.all(/./, [{ status: 503, json: { error: {} } }, ok]);
    expect(await clock.run(call)).toBe("one");
    expect(http.requests[1]!.time).toBeGreaterThan(http.requests[0]!.time);
  });

  test("retries a dropped connection", async ({ clock, http }) => {
    http.all(/./, [Response.error(), ok]);
    expect(await clock.run(call)).toBe("one");
  });

  test("times out twice on virtual time", async ({ clock, http }) => {
    http.all(/./, () => new Promise(() => {}));
    await expect(clock.run(call)).rejects.toThrow(timeout);
    expect([http.requests.length, Math.floor(clock.monotonic() / 10_000)]).toEqual([2, 6]);
  });
});

test("the AI script answers a provider's host that has no route, over fetch and node:http", async ({
  ai,
}) => {
  ai.reply(["one", "two"]);
  const body = { model: "m", messages: [{ role: "user" as const, content: "Hi" }] };
  const { data } = await axios.post("https://api.openai.com/v1/chat/completions", body);
  const { choices } = await openai.chat.completions.create(body);
  expect([data.choices[0].message.content, choices[0]!.message.content]).toEqual(["one", "two"]);
});

test("S3 signs an upload with the virtual date", async ({ clock, http }) => {
  http.put(/./, {});
  const Body = Buffer.alloc(3_000_000, 0xff);
  await clock.run(() => s3.send(new PutObjectCommand({ Bucket: "b", Key: "k", Body })));
  expect(http.requests[0]!.headers["x-amz-date"]).toBe("20300101T000000Z");
  expect(Body.equals(http.requests[0]!.bytes)).toBe(true);
});

test("lodash's debounce waits for a quiet moment", async ({ clock }) => {
  const saved: [string, number][] = [];
  const save = debounce((text: string) => saved.push([text, clock.monotonic()]), 300);
  save("a");
  await clock.advance(299);
  save("ab");
  await clock.advance(1000);
  expect(saved).toEqual([["ab", 599]]);
});

describe("an explorer", () => {
  const charging =
    (keyOf: (request: Request) => unknown) =>
    ({ http }: FakePorts) => {
      const charges = new Set();
      http.post(
        "https://api.stripe.com/v1/charges",
        (request) => (charges.add(keyOf(request)), { json: {} }),
      );
      return {
        act: () => new Stripe("sk_test_1").charges.create({ amount: 900 }),
        check: () => expect(charges.size).toBeLessThanOrEqual(1),
      };
    };
  const byKey = charging((request) => request.headers.get("idempotency-key"));

  test("sweeps an SDK's own retries", async () => {
    await sweepFaults(byKey);
    await expect(sweepFaults(charging((request) => request))).rejects.toThrow("expected 2");
  });

  test("finds a node:http request that has no time limit", async () => {
    const getting = (timeout: number) => (ports: FakePorts) => {
      ports.http.get(URL, { json: { id: "one" } });
      return { act: () => axios.get(URL, { timeout }), check: () => {} };
    };
    await sweepFaults(getting(1000));
    await expect(sweepFaults(getting(0))).rejects.toThrow("never");
  });

  test("sees the same idempotency key in each run", async () => {
    await assertDeterministic(byKey);
  });
});
