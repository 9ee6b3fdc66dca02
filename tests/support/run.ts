import { spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

/** The checkout. */
export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));

/** The path of a program that the checkout has installed. */
export const bin = (name: string): string => join(ROOT, "node_modules/.bin", name);

export interface Finished {
  readonly code: number | null;
  /** Both streams, in order of arrival, without colours. */
  readonly output: string;
}

/** Runs a program to its end, as a user would from a shell: it does not see that it is inside a test. */
export function run(
  command: string,
  args: readonly string[],
  cwd = ROOT,
  extra: NodeJS.ProcessEnv = {},
): Promise<Finished> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:VITEST|NODE_ENV$|FORCE_COLOR$|npm_(?!config_))/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), NO_COLOR: "1", ...extra };
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text: string) => (output += text));
    child
      .on("error", reject)
      .on("close", (code) => resolve({ code, output: stripVTControlCharacters(output) }));
  });
}

/** Runs a program and gives its output. If it fails, so does the test, with that output. */
export async function succeed(...call: Parameters<typeof run>): Promise<string> {
  const { code, output } = await run(...call);
  if (code !== 0) throw new Error(`${call[0]} ${call[1].join(" ")} exited with ${code}:\n${output}`);
  return output;
}
