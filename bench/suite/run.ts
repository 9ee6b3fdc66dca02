import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCH, run, type Sample } from "../sample.ts";

const CONFIGS = {
  isolated: "export default { test: { isolate: true, setupFiles } };",
  shared: "export default { test: { isolate: false, setupFiles } };",
  sorted: `import { testProjects } from "stillport/config";
           export default { test: { projects: testProjects(), setupFiles } };`,
};
const PROGRAMS = [
  "report-ports.ts",
  "report-globals.ts",
  "mocks.ts",
  "shop-app.ts",
  "shop-clients.ts",
  "shop-setup.ts",
];

/** Runs Vitest on copies of a file in suite/, and gives its output and the time of the whole command. */
export function vitest(
  template: string,
  files: number,
  mode: keyof typeof CONFIGS,
  env: NodeJS.ProcessEnv = {},
): Sample & { output: string } {
  const root = join(BENCH, ".scratch");
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  const copy = (from: string, to: string): void => copyFileSync(join(BENCH, "suite", from), join(root, to));
  for (const name of PROGRAMS) copy(name, name);
  for (let index = 0; index < files; index++) copy(`${template}.ts`, `${index}.test.ts`);
  const setupFiles = template.startsWith("shop-") ? ["./shop-setup.ts"] : [];
  writeFileSync(
    join(root, "vitest.config.js"),
    `const setupFiles = ${JSON.stringify(setupFiles)};\n${CONFIGS[mode]}`,
  );

  const command = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--root", root];
  const start = performance.now();
  // The last line of `times` is the CPU time of Vitest and its workers, which Node cannot see.
  const output = run("sh", ["-c", '"$@" && times', "sh", ...command], env);
  const wall = performance.now() - start;
  const times = [...output.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  const cpu = times.reduce(
    (sum, [, minutes, seconds]) => sum + Number(minutes) * 60_000 + Number(seconds) * 1000,
    0,
  );
  return { wall, cpu, output };
}

/** The contender that runs 40 copies of a file of eight tests. */
export function suite(template: string, mode: keyof typeof CONFIGS): () => Sample {
  return () => {
    const { output, ...sample } = vitest(template, 40, mode);
    if (!output.includes("320 passed (320)")) throw new Error(`Not all 320 tests passed:\n${output}`);
    return sample;
  };
}
