import { createNodeEnv } from "stillport/adapters";
import { envContract } from "stillport/contracts";
import { expect, test } from "stillport/vitest";
import { z } from "zod";

/* oxlint-disable stillport/no-global-patching -- The real adapter reads process.env. Each change is undone. */
function assign(name: string, value: string | undefined) {
  if (value === undefined) delete process.env[name];
  else process.env[name] = value;
}

test.for(envContract)("$name", ({ run }, { onTestFinished }) =>
  run({
    env: createNodeEnv(),
    setVariable(name, value) {
      const before = process.env[name];
      onTestFinished(() => assign(name, before));
      assign(name, value);
    },
  }),
);

test("the adapter reads this process", () => {
  const env = createNodeEnv();
  expect([env.get("PATH"), env.cwd(), env.platform()]).toEqual([
    process.env.PATH,
    process.cwd(),
    process.platform,
  ]);
});

test("the fake neither sees nor changes the real variables", ({ env }) => {
  const before = { ...process.env };
  env.set({ variables: { ONLY_IN_THE_FAKE: "1" } });
  expect(env.parse(z.looseObject({}))).toEqual({ ONLY_IN_THE_FAKE: "1" });
  expect({ ...process.env }).toEqual(before);
});
