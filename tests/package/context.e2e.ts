// Context ports and testProjects(), on the packed package and each supported Vitest.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { succeed } from "../support/run.js";
import { config, LEAKING, WATCH_RUNS, WATCHED } from "../tools/config/vitest.js";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "context-"));
let tarball: string;

beforeAll(() => {
  copyTarball(home);
  tarball = join(home, readdirSync(home)[0]!);
});
afterAll(() => rmSync(home, { recursive: true }));

const FILES = {
  ...LEAKING,
  ...config('{ share: ["forced-*"] }', 'maxWorkers: 1, maxConcurrency: 1000, setupFiles: "./setup.ts"'),
  "till.ts": `
    import { definePort } from "stillport/context";
    export const till = definePort("till", { owner: "real", count: async () => "real" });`,
  "concurrent.test.ts": `
    import "stillport/bridge";
    import { clock, logger } from "stillport/context";
    import { expect, test } from "stillport/vitest";
    import { till } from "./till";
    const { count } = till;
    test.concurrent.for(Array.from({ length: 1000 }, (_, id) => id))("test %i", { timeout: 60_000 }, async (id, { ports }) => {
      ports.journal.provide(till, { owner: "fake " + id, count: async () => id });
      const seen = await ports.clock.run(async () => {
        await new Promise((resolve) => setTimeout(resolve, id + 2));
        logger.info(id);
        return [await count(), till.owner, clock.monotonic()];
      });
      expect(seen).toEqual([id, "fake " + id, id + 2]);
      expect(count).toHaveBeenCalledTimes(1);
      expect(logger.info).toHaveBeenCalledExactlyOnceWith(id);
    });`,
  "hooks.test.ts": `
    import { afterEach, beforeEach, test as plain } from "vitest";
    import { describe, expect, test } from "stillport/vitest";
    import { till } from "./till";
    const tryCount = async () => { try { return await till.count(); } catch (error) { return error.name; } };
    describe("moved", () => {
      beforeEach(({ journal }) => void journal.provide(till, { count: async () => "fake" }));
      afterEach(async () => expect(await tryCount()).toBe("fake"));
      test("takes its fake from a hook, and names no fixture", async () => expect(await tryCount()).toBe("fake"));
    });
    describe("moved, with a hook that names no fixture", () => {
      beforeEach(() => void (till.owner = "hook"));
      test("is in scope in that hook", () => expect(till.owner).toBe("hook"));
    });
    plain("one that has not moved gets the real thing", async () => expect([await tryCount(), till.owner]).toEqual(["real", "real"]));`,
  "page.test.ts": `// @vitest-${"environment"} jsdom
    import { fs } from "stillport/context";
    import { expect, test } from "vitest";
    test("has the default adapters", () => expect(fs.existsSync("package.json")).toBe(true));`,
  "till.integration.test.ts": `
    import { expect, test } from "stillport/vitest";
    import { till } from "./till";
    test("is on real things", async () => expect(await till.count()).toBe("real"));`,
};

describe.for(["3.2", "4", "5"])("Vitest %s", (version) => {
  test("keeps 1,000 tests apart, follows hooks, and clears up after shared files", async () => {
    const project = new Project(join(home, version));
    await project.install("npm", [tarball, `vitest@${version}`, "jsdom@26"]);
    for (const [name, text] of Object.entries(FILES)) project.write(name, text);
    const output = await project.vitest();
    expect(output).toMatch(/Test Files +8 passed[^]*Tests +1009 passed/);
    const pids = [...output.matchAll(/shared by (\d+)/g)].map(([, pid]) => pid);
    expect(pids).toEqual([pids[0], pids[0]]);
    expect(output.match(/\S+(?= left .* changed)/g)?.sort()).toEqual(
      ["forced-1", "forced-2", "hidden-1", "hidden-2"].map((name) => `${name}.test.ts`),
    );
  });

  test("moves files between projects in watch mode", async () => {
    // Inside the project above, whose packages it uses.
    const project = new Project(join(home, version, "watched"));
    for (const [name, text] of Object.entries(WATCHED)) project.write(name, text);
    const output = await succeed(process.execPath, ["watch.js"], project.dir);
    expect(output.match(/(?<=^ran ).*/gm)).toEqual(WATCH_RUNS);
  });
});

describe("beside peers that it does not support", () => {
  test("npm finds no conflict", async () => {
    const project = new Project(join(home, "old"));
    await project.install("npm", ["--package-lock-only", tarball, "vitest@2", "ai@5", "workflow@4"]);
    expect(await succeed("npm", ["ls", "--package-lock-only", "ai"], project.dir)).toContain("ai@5.");
  });
});

describe("in production", () => {
  let project: Project;

  beforeAll(async () => {
    project = new Project(join(home, "bare"));
    await project.install("npm", [tarball]);
  });

  test("it runs with no peer installed", async () => {
    const output = await project.node(`
      import { clock, definePort, fs, wirePorts, withPorts } from "stillport/context";
      const { greet } = definePort("greeter");
      wirePorts({ greeter: { greet: () => "wired" } });
      const inRequest = withPorts({ greeter: { greet: () => "scoped" } }, () => clock.sleep(1).then(greet));
      console.log(greet(), await inRequest, fs.existsSync("package.json"));`);
    expect(output).toBe("wired scoped true\n");
  });

  test.for(["browser", "neutral", "node"] as const)(
    "definePort bundles for %s with no import left",
    async (platform) => {
      const contents = 'export { definePort } from "stillport/context";';
      const stdin = { contents, resolveDir: project.dir };
      const { metafile } = await build({
        stdin,
        platform,
        bundle: true,
        format: "esm",
        metafile: true,
        write: false,
      });
      expect(Object.values(metafile.outputs).flatMap(({ imports }) => imports)).toEqual([]);
    },
  );
});
