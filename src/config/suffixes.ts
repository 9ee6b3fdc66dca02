/** What a test file's suffix makes it. */
export type Kind = "unit" | "browser" | "integration" | "e2e" | CostlyKind;

/** The kinds that cost money or need local resources, each with the kind whose options it starts from. */
export const COSTLY = { happy: "integration", real: "e2e", local: "e2e" } as const;
export type CostlyKind = keyof typeof COSTLY;

/** Longest first, since the first that fits decides. */
const INFIXES: Readonly<Record<Kind, string>> = {
  happy: ".happy.integration",
  real: ".real.e2e",
  local: ".local.e2e",
  integration: ".integration",
  e2e: ".e2e",
  browser: ".browser",
  unit: "",
};
const KINDS = Object.keys(INFIXES) as Kind[];

/** Vitest's default endings, so that no file it ran before is dropped. */
const ENDING = /\.(?:test|spec)\.[cm]?[jt]sx?$/;

/** Whether a name ends in `.test.ts` or the like. */
export const hasTestEnding = (path: string): boolean => ENDING.test(path);

/** A file's kind. `.posix` may stand anywhere among the suffixes, and changes nothing. */
export function kindOf(path: string): Kind {
  const stem = path.replace(ENDING, "").replace(/\.posix(?=\.|$)/g, "");
  return KINDS.find((kind) => stem.endsWith(INFIXES[kind]))!;
}

/** Whether a file is left out on this platform. */
export const isLeftOut = (path: string, platform: string): boolean =>
  platform === "win32" && /[^/]\.posix\.[^/]*$/.test(path);

/** Matches every file of a kind, and some others: `kindOf` has the last word. */
export const globOf = (kind: Kind): string =>
  `**/*${kind === "unit" ? "" : `.${kind}?(.*)`}.{test,spec}.?(c|m)[jt]s?(x)`;
