import type { TestAPI } from "vitest";
import { fixtures, type StillportFixtures } from "./fixtures.js";
import { maskCallMatchers } from "./mask-call-matchers.js";
import { testWith } from "./runner.js";

maskCallMatchers();

export * from "./matchers.js";
export { describe, expect } from "vitest";
export { fixtures, type StillportFixtures };

/** Vitest's `test`, with fresh ports for each test that asks for them. */
export const test: TestAPI<StillportFixtures> = testWith(fixtures) as TestAPI<StillportFixtures>;

/** Another name for `test`. */
export const it: TestAPI<StillportFixtures> = test;
