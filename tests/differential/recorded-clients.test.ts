import { createClient } from "@supabase/supabase-js";
import { Hono } from "hono";
import { hc } from "hono/client";
import OpenAI from "openai";
import type { FakeHttp } from "stillport/fakes";
import { describe, expect, test } from "stillport/vitest";

type Wrap = <T extends object>(client: T) => T;

const URL = "https://api.test";
const CHAT = { model: "m", messages: [] };
const app = new Hono()
  .get("/posts/:id", (c) => c.json({ id: c.req.param("id") }))
  .post("/chat/completions", (c) => c.json({ id: "chat" }, 200, { "x-request-id": "r1" }))
  .get("/models", (c) => c.json({ data: [{ id: "a" }, { id: "b" }] }))
  .get("/rest/v1/people", (c) => c.json([{ query: c.req.query() }]))
  .post("/functions/v1/hello", (c) => c.json({ hello: true }));

const openai = ({ fetch }: FakeHttp) => new OpenAI({ apiKey: "x", baseURL: URL, fetch });
const hono = ({ fetch }: FakeHttp) => hc<typeof app>(URL, { fetch });
const supabase = ({ fetch }: FakeHttp) =>
  // Node 20 has no WebSocket, and no test here opens one.
  createClient(URL, "key", {
    global: { fetch },
    auth: { autoRefreshToken: false },
    realtime: { transport: Object as never },
  });

const PROGRAMS: Record<string, (http: FakeHttp, wrap: Wrap) => Promise<unknown>> = {
  async OpenAI(http, wrap) {
    const client = wrap(openai(http));
    const models = [];
    for await (const { id } of client.models.list()) models.push(id);
    return [
      await client.chat.completions.create(CHAT),
      await (await client.chat.completions.create(CHAT).asResponse()).text(),
      (await client.chat.completions.create(CHAT).withResponse()).request_id,
      await client.models.retrieve("none").catch((error: unknown) => error instanceof OpenAI.NotFoundError),
      models,
    ];
  },
  async Supabase(http, wrap) {
    const client = wrap(supabase(http));
    client.from("people").delete();
    return [
      await client.from("people").select("name").eq("id", 1).limit(2),
      (await client.functions.invoke("hello")).data,
    ];
  },
  async Hono(http, wrap) {
    const post = wrap(hono(http)).posts[":id"];
    return [
      await (await post.$get({ param: { id: "7" } })).json(),
      String(post.$url({ param: { id: "8" } })),
    ];
  },
};

describe.for([false, true])("with real: %s", (real) => {
  test.for(Object.entries(PROGRAMS))(
    "%s gives the same results bare and recorded",
    async ([, program], { http, journal }) => {
      http.serve(URL, app);
      const bare = await program(http, (client) => client);
      const { requests } = http;
      expect(await program(http, (client) => journal.record("client", client, { real }))).toEqual(bare);
      expect(http.requests).toEqual([...requests, ...requests]);
    },
  );
});

test("a script on each answers, and nothing is sent", async ({ http, journal }) => {
  const [ai, db, api] = [
    journal.record("ai", openai(http)),
    journal.record("db", supabase(http)),
    journal.record("api", hono(http)),
  ];
  journal.on(ai.chat.completions.create).rejects(new Error("down"));
  journal.on(db.functions.invoke).resolves({ data: "scripted", error: null });
  journal.on(db.from).when("people").resolves({ data: [] });
  journal.on(api.posts[":id"].$get).rejects(new Error("gone"));

  await expect(ai.chat.completions.create(CHAT).withResponse()).rejects.toThrow("down");
  await expect(api.posts[":id"].$get({ param: { id: "7" } })).rejects.toThrow("gone");
  expect([(await db.functions.invoke("hello")).data, await db.from("people").select().eq("id", 1)]).toEqual([
    "scripted",
    { data: [] },
  ]);
  expect(http).toHaveRequested([]);
});
