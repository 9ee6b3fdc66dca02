import { extname } from "node:path";
import { fileURLToPath } from "node:url";

const here = new URL(import.meta.url);

/** The setup file that turns the bridge on. It is `stillport/bridge`, built or as source, like this file. */
export const BRIDGE_SETUP: string = fileURLToPath(
  new URL(`../bridge/index${extname(here.pathname)}`, here),
).replaceAll("\\", "/");
