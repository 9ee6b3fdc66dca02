import { test as base } from "stillport/vitest";
import { arrange, type World } from "./world.fixture.js";

/** Stillport's `test`, with the application arranged on its fakes. */
export const test = base.extend<{ world: World }>({
  world: async ({ ports }, use) => use(await arrange(ports)),
});
