import type { Plugin } from "vitest/config";
import { badArgument, checkFields, FLAG } from "../options/index.js";
import { BRIDGE_SETUP } from "./plugin-setup.js";
import { workflowPlugins } from "./workflows.js";

/** What the `stillport` plugin turns on. Both are off by default. */
export interface StillportOptions {
  /** In a Stillport test, timers, `Date`, chance, `fetch` and `node:http` lead to that test's fakes. */
  readonly bridge?: boolean;
  /** Runs `"use workflow"` and `"use step"` files on the real runtime, in memory. It turns the bridge on. */
  readonly workflows?: boolean;
}

const bridgePlugin = (): Plugin => ({
  name: "stillport:bridge",
  configureVitest({ project: { config } }) {
    // First, so that no module can keep an original for itself.
    if (!config.browser.enabled) config.setupFiles = [...new Set([BRIDGE_SETUP, ...config.setupFiles])];
  },
});

/** The Vite plugin: `defineConfig({ plugins: [stillport({ bridge: true })] })`. */
export function stillport(options: StillportOptions = {}): Plugin[] {
  checkFields("The options of stillport()", options, { bridge: FLAG, workflows: FLAG });
  const { workflows = false, bridge = workflows } = options;
  if (workflows && !bridge)
    throw badArgument("stillport({ workflows: true }) needs the bridge. Leave out `bridge: false`.");
  return bridge ? [bridgePlugin(), ...(workflows ? workflowPlugins() : [])] : [];
}
