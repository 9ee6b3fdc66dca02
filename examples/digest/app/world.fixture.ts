import type { FakePorts } from "stillport/fakes";
import { firstSentences } from "../stand-ins/model.js";
import { news } from "../stand-ins/news.js";
import { InMemoryStore } from "../store/store.fake.js";
import type { Digest } from "./digest.js";
import type { Steps } from "./orchestration.js";
import { createSteps, type DigestPorts, mapSteps, type Settings } from "./steps.js";

export const ADA = "ada@example.com";
export const BOB = "bob@example.com";
export const SETTINGS: Settings = {
  newsUrl: "https://news.test",
  reportDirectory: "/reports",
  from: "digest@example.com",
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

export interface World {
  readonly ports: DigestPorts;
  readonly store: InMemoryStore;
  /** As the runtime runs them: retried, and with all that crosses copied. */
  readonly steps: Steps;
}

/** The whole application on fakes. Every service works, and Ada and Bob follow both events. */
export async function arrange(fakes: FakePorts): Promise<World> {
  const { ai, http, journal, workflow } = fakes;
  http.serve(SETTINGS.newsUrl, news);
  ai.reply(({ prompt = "" }) => ({ object: firstSentences(prompt) }));
  const memory = new InMemoryStore();
  for (const eventId of ["comet", "blackout"]) {
    for (const address of [ADA, BOB]) await memory.subscribe(eventId, address);
  }
  const store = journal.record("store", memory);
  const ports = { ...fakes, model: ai.model, store };
  return { ports, store, steps: mapSteps(createSteps(ports, SETTINGS), workflow.step) };
}
