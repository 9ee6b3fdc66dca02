import { stillport } from "stillport/config";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [stillport({ workflows: true })],
  test: {
    include: ["demo/parts.ts"],
    testTimeout: 0,
    bail: 1,
    // Only what the demo says. The runtime also logs each failure that a sweep provokes.
    reporters: [
      {
        onUserConsoleLog: ({ content, type }) => void (type === "stdout" && process.stdout.write(content)),
        onTestRunEnd(files, unhandled) {
          const tests = files.flatMap((file) => [...file.children.allTests()]);
          const errors = [
            ...files.flatMap((file) => file.errors()),
            ...tests.flatMap((each) => each.result().errors ?? []),
          ];
          for (const { message } of [...errors, ...unhandled]) console.error(message);
        },
      },
    ],
  },
});
