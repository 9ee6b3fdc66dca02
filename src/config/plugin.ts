export type { Plugin } from "vitest/config";
