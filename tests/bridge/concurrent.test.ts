import "stillport/bridge";
import { once } from "node:events";
import { get } from "node:https";
import { text } from "node:stream/consumers";
import { clock as contextClock, definePort } from "stillport/context";
import { expect, test } from "stillport/vitest";
import { afterAll, vi } from "vitest";

const TESTS = 1000;
// This works only in a worker of its own. One that is shared keeps its first limit, so its config must say so.
vi.setConfig({ maxConcurrency: TESTS, testTimeout: 120_000 });

const accounts = definePort("accounts", { owner: async () => -1 });
const uuids = new Set<string>();
let started = 0;
let letAllGo: () => void;
const allStarted = new Promise<void>((resolve) => (letAllGo = resolve));

async function program(delay: number) {
  const start = Date.now();
  await new Promise((done) => setTimeout(done, delay));
  const fetched = await (await fetch("https://api.test/me")).text();
  const requested = await text((await once(get("https://api.test/me"), "response"))[0]);
  await contextClock.sleep(delay);
  uuids.add(crypto.randomUUID());
  return [await accounts.owner(), +fetched, +requested, (Date.now() - start) / 2];
}

for (let id = 1; id <= TESTS; id++) {
  test.concurrent(`test ${id} sees only its own`, async ({ clock, http, journal }) => {
    http.get("https://api.test/me", { text: String(id) });
    journal.on(accounts.owner).resolves(id);
    if (++started === TESTS) letAllGo();
    await allStarted;
    expect(await clock.run(() => program(id))).toEqual([id, id, id, id]);
    expect(journal.calls).toHaveLength(5);
  });
}

afterAll(() => expect(uuids.size).toBe(TESTS));
