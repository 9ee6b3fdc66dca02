import ky, { HTTPError } from "ky";
import OpenAI from "openai";
import { describe, expect, test } from "../../src/vitest/index.js";

describe("ky", () => {
  test("sends JSON, retries a refusal and a 503, and reads the answer", async ({ http }) => {
    http.put("https://api.test/users/:id", [
      { status: 503 },
      async (request, { params }) => ({ json: [params.id, await request.json()] }),
    ]);
    http.refuse("https://api.test", { times: 1 });
    const api = ky.create({ fetch: http.fetch, prefixUrl: "https://api.test", retry: { delay: () => 0 } });
    expect(await api.put("users/7", { json: { name: "Ada" }, searchParams: { v: 2 } }).json()).toEqual([
      "7",
      { name: "Ada" },
    ]);
    const request = { url: "https://api.test/users/7?v=2", json: { name: "Ada" } };
    expect(http.requests).toMatchObject([request, request]);
  });

  test("throws its own error, with the response", async ({ http }) => {
    http.get("*", { status: 404, json: { error: "none" } });
    const error = await ky("https://api.test/a", {
      fetch: http.fetch,
      hooks: { afterResponse: [() => {}] },
    }).catch((caught: unknown) => caught);
    expect(error).toBeInstanceOf(HTTPError);
    expect((error as HTTPError).message).toContain("404 Not Found");
    expect(await (error as HTTPError).response.json()).toEqual({ error: "none" });
  });

  test("reports the progress of a download", async ({ http }) => {
    const progress: number[] = [];
    http.get("*", { body: ["ab", "cd"], headers: { "content-length": "4" } });
    const text = await ky("https://api.test/a", {
      fetch: http.fetch,
      onDownloadProgress: ({ percent }) => progress.push(percent),
    }).text();
    expect([text, progress]).toEqual(["abcd", [0.5, 1]]);
  });
});

describe("openai", () => {
  const CHAT = "https://llm.test/v1/chat/completions";
  const client = (fetch: typeof globalThis.fetch) =>
    new OpenAI({ apiKey: "test-key", baseURL: "https://llm.test/v1", fetch });
  const question = { model: "m", messages: [{ role: "user" as const, content: "Hi" }] };

  test("retries a 429 and gets a completion", async ({ http }) => {
    http.post(CHAT, [
      { status: 429, headers: { "retry-after-ms": "1" } },
      { json: { choices: [{ message: { content: "Hello" } }] } },
    ]);
    const completion = await client(http.fetch).chat.completions.create(question);
    expect(completion.choices[0]!.message.content).toBe("Hello");
    expect(http.requests[1]).toMatchObject({ json: question, headers: { authorization: "Bearer test-key" } });
  });

  test("streams at the pace of the virtual clock", async ({ http, clock }) => {
    const delta = (content: string) => ({ after: 60_000, data: { choices: [{ delta: { content } }] } });
    http.post(CHAT, { events: [delta("Hel"), delta("lo"), "[DONE]"] });
    const seen: unknown[] = [];
    await clock.run(async () => {
      for await (const chunk of await client(http.fetch).chat.completions.create({
        ...question,
        stream: true,
      }))
        seen.push([chunk.choices[0]!.delta.content, clock.monotonic()]);
    });
    expect(seen).toEqual([
      ["Hel", 60_000],
      ["lo", 120_000],
    ]);
  });

  test("uploads a file", async ({ http }) => {
    http.post("https://llm.test/v1/files", async (request) => ({
      json: { id: await ((await request.formData()).get("file") as File).text() },
    }));
    const file = await client(http.fetch).files.create({
      file: new File(["content"], "a.jsonl"),
      purpose: "batch",
    });
    expect(file.id).toBe("content");
  });

  test("turns a refusal into its own error", async ({ http }) => {
    http.refuse("https://llm.test");
    await expect(client(http.fetch).models.list({ maxRetries: 0 })).rejects.toBeInstanceOf(
      OpenAI.APIConnectionError,
    );
  });
});
