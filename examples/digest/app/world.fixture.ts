import type { FakePorts } from "stillport/fakes";
import { start } from "workflow/api";
import { firstSentences } from "../stand-ins/model.js";
import { news } from "../stand-ins/news.js";
import { InMemoryStore } from "../store/store.fake.js";
import { store } from "../store/store.js";
import type { Digest } from "./digest.js";
import { digestWorkflow, type RunResult } from "./workflow.js";

export const ADA = "ada@example.com";
export const BOB = "bob@example.com";
const VARIABLES = {
  DIGEST_NEWS_URL: "https://news.test",
  DIGEST_MODEL_URL: "https://model.test",
  DIGEST_MODEL_ID: "small",
  DIGEST_SMTP_URL: "smtp://mail.test",
  DIGEST_FROM: "digest@example.com",
  DIGEST_REPORT_DIRECTORY: "/reports",
};

/** What a run on `comet` stores. */
export const COMET: Digest = {
  eventId: "comet",
  status: "ready",
  headline: "A bright comet",
  overview: "Reports from Sky Daily and Orbit Weekly.",
  createdAt: new Date("2030-01-01T00:00:00Z"),
  articles: [
    {
      url: "https://news.test/a/dawn",
      title: "When to look",
      publisher: "Sky Daily",
      summary: "The comet will be visible before dawn all week.",
    },
    {
      url: "https://news.test/a/tail",
      title: "The tail grows",
      publisher: "Orbit Weekly",
      summary: "Its tail has doubled in length since Monday.",
    },
    { url: "https://news.test/a/gone", title: "Comets in history", publisher: "The Almanac", summary: null },
  ],
};

/** Starts a run, and gives its result. */
export const runDigest = async (eventId: string): Promise<RunResult> =>
  (await start(digestWorkflow, [eventId])).returnValue;

/** The whole application on fakes. Every service works, and Ada and Bob follow both events. */
export async function arrange({ ai, env, http, journal }: FakePorts): Promise<InMemoryStore> {
  env.set({ variables: VARIABLES });
  http.serve(VARIABLES.DIGEST_NEWS_URL, news);
  ai.reply(({ prompt = "" }) => ({ object: firstSentences(prompt) }));
  const memory = new InMemoryStore();
  for (const eventId of ["comet", "blackout"]) {
    for (const address of [ADA, BOB]) await memory.subscribe(eventId, address);
  }
  journal.provide(store, memory);
  return memory;
}
