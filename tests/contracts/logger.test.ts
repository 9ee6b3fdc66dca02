import { Console } from "node:console";
import { Writable } from "node:stream";
import { createConsoleLogger } from "stillport/adapters";
import { loggerContract } from "stillport/contracts";
import type { Logger, LogLevel } from "stillport";
import { expect, test } from "vitest";
import { bin, succeed } from "../support/run.js";

/** A real Console for each level, since a stream alone does not tell debug from info. */
function realConsole() {
  const lines: { level: LogLevel; message: string }[] = [];
  const at = (level: LogLevel) => {
    const stream = new Writable({
      write(chunk, _encoding, done) {
        lines.push({ level, message: String(chunk).slice(0, -1) });
        done();
      },
    });
    const real: Logger = new Console(stream);
    return real[level];
  };
  return { target: { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") }, lines };
}

test.for(loggerContract)("$name", ({ run }) => {
  const { target, lines } = realConsole();
  return run({ logger: createConsoleLogger(target), logged: () => lines });
});

test("by default it prints to the console", async () => {
  const program = `import { createConsoleLogger } from "./src/adapters/logger.ts"; createConsoleLogger().info("%s!", "hello");`;
  expect(await succeed(bin("tsx"), ["-e", program])).toBe("hello!\n");
});
