// oxlint-disable-next-line no-restricted-imports -- Vitest takes over this terminal
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { heading } from "./digest/demo/print.js";

console.log(
  "A news digest: fetch an event's articles, summarise the best, store them, save a report, send mail.",
);

const vitest = fileURLToPath(new URL("vitest.mjs", import.meta.resolve("vitest/package.json")));
const { status } = spawnSync(process.execPath, [vitest, "run", "--config", "demo/vitest.config.ts"], {
  cwd: new URL("digest", import.meta.url),
  stdio: "inherit",
});
if (status !== 0) process.exit(status ?? 130);

heading("4. A smaller example, to read first: examples/reminders");
await import("./reminders/demo.js");
