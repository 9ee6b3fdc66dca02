import { expect, test } from "vitest";
import { describeFailure } from "./failure.js";

const failure = {
  command: "node",
  args: ["app.js"],
  env: {},
  event: "exited",
  stdout: "",
  stderr: "",
  hint: undefined,
};

test("gives the event, each stream without colours, and the hint", () => {
  expect(describeFailure({ ...failure, stderr: "\u001B[31mboom\u001B[0m\n", hint: "Build first." })).toBe(
    "The server `node app.js` exited.\n\nstdout: (nothing)\n\nstderr:\nboom\n\nBuild first.",
  );
});

test("keeps the last 1,500 characters of a stream", () => {
  expect(describeFailure({ ...failure, stdout: `a${"b".repeat(1500)}` })).toContain(
    `stdout (the last 1,500 characters):\n${"b".repeat(1500)}\n`,
  );
});

test("masks secrets from the environment and the arguments, and leaves the working directory", () => {
  const message = describeFailure({
    ...failure,
    args: ["--token", "second-one", "--api-key=third-one"],
    env: { PWD: "/home/ada", STRIPE_SECRET: "first-one", DB: "postgres://ada:fourth-one@localhost" },
    stdout: "/home/ada first-one second-one third-one fourth-one",
  });
  expect(message).toContain(
    "`node --token *** --api-key=***` exited.\n\nstdout:\n/home/ada *** *** *** ***\n",
  );
});

test("leaves no piece of a secret at the cut", () => {
  const stdout = `zzzzzzzzzz${"-".repeat(1495)}`;
  expect(describeFailure({ ...failure, env: { TOKEN: "zzzzzzzzzz" }, stdout })).not.toContain("z");
});

test("adds the first line that looks like an error, masked, when the cut has lost it", () => {
  const lines = [
    "0 errors in ./error.ts and error-page",
    '  throw new Error("no");',
    "  [error] bad config { password: 'hunter2' }",
    "TypeError: later",
  ];
  expect(describeFailure({ ...failure, stderr: `${lines.join("\r\n")}\n${"w".repeat(1500)}` })).toContain(
    "stderr (the first line that looks like an error):\n[error] bad config { password: '***' }\n\nstderr (the last",
  );
});

test("does not repeat an error that the last characters hold", () => {
  expect(describeFailure({ ...failure, stderr: `${"w".repeat(1500)}\nError: no` })).not.toContain(
    "first line",
  );
});
