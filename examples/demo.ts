import { sweep, underFakes } from "./digest/demo/fakes.js";
import { heading } from "./digest/demo/print.js";
import { inProduction } from "./digest/demo/production.js";

process.once("SIGINT", () => process.exit(130));

console.log(
  "A news digest: fetch an event's articles, summarise the best, store them, save a report, send mail.",
);

heading("1. With the production adapters");
await inProduction();

heading("2. The same code under fakes");
await underFakes();

heading("3. A sweep finds a bug");
await sweep();

heading("4. A smaller example, to read first: examples/reminders");
await import("./reminders/demo.js");
