import { aiContract } from "../../contracts/index.js";
import { test } from "../../vitest/index.js";
test.for(aiContract)("$name", ({ run }, { ai, clock }) =>
  clock.run(() => run({ ai, model: "x", reply: ai.reply, requests: ai.requests })),
);
