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

/** `.posix` may stand anywhere among the suffixes, and changes nothing. */
const stemOf = (path: string): string => path.replace(ENDING, "").replace(/\.posix(?=\.|$)/g, "");

/** A costly word beside the wrong suffix, or after it. `.local.integration` says only where a test runs. */
const MISSPELT =
  /(?:^|[\\/.])(?:(real)\.integration|(happy)\.e2e|(?:e2e|integration)\.(real|happy)|e2e\.(local))$/;

/** The costly kind that a misspelt suffix was probably meant for. */
export const misspeltKindOf = (path: string): CostlyKind | undefined =>
  MISSPELT.exec(stemOf(path))?.slice(1).join("") as CostlyKind | undefined;

/** The suffix that gives a file this kind. */
export const suffixOf = (kind: Kind): string => `${INFIXES[kind]}.test`;

/** A file's kind. A costly suffix may be the whole of its name. */
export function kindOf(path: string): Kind {
  const stem = stemOf(path);
  const dotted = `.${stem.replace(/[\\/](?=[^\\/]*$)/, "/.")}`;
  return (
    misspeltKindOf(path) ?? KINDS.find((kind) => (kind in COSTLY ? dotted : stem).endsWith(INFIXES[kind]))!
  );
}

/** Whether a file is left out on this platform. */
export const isLeftOut = (path: string, platform: string): boolean =>
  platform === "win32" && /[^/]\.posix\.[^/]*$/.test(path);

/** Matches every file of a kind, and some others: `kindOf` has the last word. */
export const globOf = (kind: Kind): string =>
  `**/*${kind === "unit" ? "" : `${kind in COSTLY ? "" : "."}${kind}?(.*)`}.{test,spec}.?(c|m)[jt]s?(x)`;
