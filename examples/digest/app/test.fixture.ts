import { test as base } from "stillport/vitest";
import type { InMemoryStore } from "../store/store.fake.js";
import { arrange } from "./world.fixture.js";

/** Stillport's `test`, with the application arranged on its fakes. `rows` is what the store holds. */
export const test = base.extend<{ rows: InMemoryStore }>({
  rows: [async ({ ports }, use) => use(await arrange(ports)), { auto: true }],
});
