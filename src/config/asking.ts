// Costly projects run only when they are asked for by name.
import type { TestProjectsOptions } from "./options.js";
import { COSTLY, kindOf, misspeltKindOf, suffixOf } from "./suffixes.js";

/** Whether `--project` names it outright. A wildcard or a negation is not asking. */
export const isNamed = (name: string, filters: readonly string[]): boolean =>
  filters.some((filter) => filter.toLowerCase() === name.toLowerCase());

/**
 * False only for a `vitest` command that cannot be asking for the project. Leaving such a project out spares
 * a Vite server, and its plugins never start.
 */
export function mayBeNamed(name: string, [, program = "", ...args]: readonly string[]): boolean {
  const isCommand = /(?:^|[\\/])vitest(?:\.mjs)?$/.test(program);
  return !isCommand || args.some((arg) => arg.toLowerCase().includes(name));
}

/** Says why files that the user would expect to run do not. `paths` are the command's file filters. */
export function noticeOf(
  files: readonly string[],
  paths: readonly string[] = [],
  options: TestProjectsOptions,
): string | undefined {
  const kinds = [...new Set(files.map(kindOf))];
  if (paths.length > 0 && kinds.length > 0 && kinds.every((kind) => kind in COSTLY))
    return `These files run only when their project is named. Add --project ${kinds.join(" --project ")}.`;
  const notices = files.flatMap((file) => {
    const kind = misspeltKindOf(file);
    return kind
      ? `${file} looks costly, so it runs only with --project ${kind}. End its name with ${suffixOf(kind)}, or take "${kind}" out of it.`
      : [];
  });
  if (kinds.includes("browser") && !options.browser)
    notices.push(
      "The .browser.test files do not run. Configure browser mode with testProjects({ browser }).",
    );
  return notices.join("\n") || undefined;
}
