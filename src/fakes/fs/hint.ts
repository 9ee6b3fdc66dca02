import type { Call, Engine } from "../../engine/index.js";
import type { FsError } from "./errors.js";

/** The path that a call did not find. */
function missedBy({ port, method, args, outcome }: Call): unknown {
  if (port !== "fs" || !outcome) return undefined;
  if (outcome.ok) {
    const isMiss = /^(?:exists|l?stat)/.test(method) && !outcome.value;
    return isMiss ? args[0] : undefined;
  }
  const error = outcome.error as Partial<FsError> | undefined;
  return error?.code === "ENOENT" ? error.path : undefined;
}

/** For a failing test whose code looked under the real working directory, and found nothing. */
export function resolveHint({ calls }: Engine, cwd: string): string | undefined {
  // oxlint-disable-next-line stillport/no-ambient-access -- the hint is about the real working directory
  const real = process.cwd();
  if (real === "/" || `${cwd}/`.startsWith(`${real}/`)) return undefined;
  const path = calls.map(missedBy).find((one) => typeof one === "string" && `${one}/`.startsWith(`${real}/`));
  if (path === undefined) return undefined;
  return (
    `${JSON.stringify(path)} is not on the fake disk, and lies under the real working directory. ` +
    `path.resolve and process.cwd() do not follow the fake one, which is ${JSON.stringify(cwd)}. ` +
    "Write path.resolve(env.cwd(), …), or call env.set({ cwd: process.cwd() }) before you seed."
  );
}
