import { test as base, type TestAPI } from "vitest";
import { fixtures, type StillportFixtures } from "./fixtures.js";
import { maskCallMatchers } from "./mask-call-matchers.js";

maskCallMatchers();

export * from "./matchers.js";
export { describe, expect } from "vitest";
export { fixtures, type StillportFixtures };

/** Vitest's `test`, with fresh ports for each test that asks for them. */
export const test: TestAPI<StillportFixtures> = base.extend<StillportFixtures>(fixtures);

/** Another name for `test`. */
export const it: TestAPI<StillportFixtures> = test;
