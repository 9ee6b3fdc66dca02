import { defineContract } from "stillport/contracts";
import { expect } from "vitest";
import type { Digest } from "../app/digest.js";
import { ADA, BOB, COMET } from "../app/world.fixture.js";
import type { Claim, DigestStore } from "./store.js";

const ready = (eventId: string, headline = "First"): Digest => ({
  ...COMET,
  eventId,
  headline,
  createdAt: new Date("2030-01-01T00:00:00.123Z"),
  articles: COMET.articles.map((article) => ({ ...article, title: headline })),
});

const placeholder = (eventId: string, headline = "Soon"): Digest => ({
  ...ready(eventId, headline),
  status: "placeholder",
  overview: null,
  articles: [{ url: "https://news.test/a/other", title: headline, publisher: "Other", summary: null }],
});

const claimOf = (eventId: string, token: string, address = ADA): Claim => ({ eventId, address, token });

/** What every store must do. Each case needs an event that the store has not seen, and leaves others alone. */
export const storeContract = defineContract<{ store: DigestStore; eventId: string }>({
  "a digest comes back whole, and for its own event only": async ({ store, eventId }) => {
    expect(await store.save(ready(eventId))).toEqual(ready(eventId));
    expect(await store.find(eventId)).toEqual(ready(eventId));
    expect(await store.find(`${eventId}-other`)).toBeNull();
  },
  "a digest may have no articles": async ({ store, eventId }) => {
    await store.save({ ...placeholder(eventId), articles: [] });
    expect(await store.find(eventId)).toEqual({ ...placeholder(eventId), articles: [] });
  },
  "a ready digest replaces a placeholder, articles and all": async ({ store, eventId }) => {
    await store.save(placeholder(eventId));
    await store.save(ready(eventId));
    expect(await store.find(eventId)).toEqual(ready(eventId));
  },
  "a placeholder replaces nothing": async ({ store, eventId }) => {
    await store.save(placeholder(eventId));
    expect(await store.save(placeholder(eventId, "Later"))).toEqual(placeholder(eventId));
    await store.save(ready(eventId));
    expect(await store.save(placeholder(eventId))).toEqual(ready(eventId));
  },
  "a ready digest is never replaced": async ({ store, eventId }) => {
    await store.save(ready(eventId));
    expect(await store.save(ready(eventId, "Second"))).toEqual(ready(eventId));
  },
  "saves made at once all give the same digest": async ({ store, eventId }) => {
    const kept = await Promise.all(["A", "B", "C"].map((headline) => store.save(ready(eventId, headline))));
    const winner = ready(eventId, (await store.find(eventId))?.headline);
    expect(kept).toEqual([winner, winner, winner]);
  },
  "an event has each of its own subscribers once": async ({ store, eventId }) => {
    for (const address of [BOB, ADA, BOB]) await store.subscribe(eventId, address);
    expect((await store.subscribers(eventId)).toSorted()).toEqual([ADA, BOB]);
    expect(await store.subscribers(`${eventId}-other`)).toEqual([]);
  },
  "of claims made at once, one wins": async ({ store, eventId }) => {
    const states = await Promise.all(["a", "b", "c"].map((token) => store.claim(claimOf(eventId, token))));
    expect(states.toSorted()).toEqual(["claimed", "unconfirmed", "unconfirmed"]);
  },
  "a claim covers one address and one event": async ({ store, eventId }) => {
    await store.claim(claimOf(eventId, "a"));
    expect(await store.claim(claimOf(eventId, "b", BOB))).toBe("claimed");
    expect(await store.claim(claimOf(`${eventId}-other`, "c"))).toBe("claimed");
  },
  "a confirmed delivery is sent": async ({ store, eventId }) => {
    await store.claim(claimOf(eventId, "a"));
    await store.confirm(claimOf(eventId, "a"));
    expect(await store.claim(claimOf(eventId, "b"))).toBe("sent");
  },
  "a released delivery can be claimed again": async ({ store, eventId }) => {
    await store.claim(claimOf(eventId, "a"));
    await store.release(claimOf(eventId, "a"));
    expect(await store.claim(claimOf(eventId, "b"))).toBe("claimed");
  },
  "only its holder can confirm or release a claim": async ({ store, eventId }) => {
    await store.claim(claimOf(eventId, "a"));
    await store.confirm(claimOf(eventId, "b"));
    await store.release(claimOf(eventId, "b"));
    expect(await store.claim(claimOf(eventId, "c"))).toBe("unconfirmed");
  },
});
