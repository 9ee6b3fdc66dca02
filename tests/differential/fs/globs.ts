import assert from "node:assert/strict";
import type { Dirent } from "node:fs";
import { dirname } from "node:path";
import { inSandbox } from "./compare.js";
import type { Side } from "./side.js";

const FILES =
  ".env a.ts b.js é.ts src/.hidden/x.ts src/a.ts src/a.test.ts src/lib/b.ts src/lib/src/c.js node_modules/m/a.ts".split(
    " ",
  );
const LINKS = { "to-src": "src", "src/to-a.ts": "a.ts", dangling: "missing" };

const PARTS = [
  "*",
  "**",
  "src",
  "*.ts",
  ".*",
  "{src,lib}",
  "a.ts",
  "?.{js,ts}",
  "!(a).ts",
  "[a-b].*",
  "to-src",
];
const PATTERNS: (string | string[])[] = [
  ...PARTS,
  ...PARTS.flatMap((first) => PARTS.map((second) => `${first}/${second}`)),
  ...PARTS.flatMap((last) => [`src/**/${last}`, `**/src/${last}`, `*/**/${last}`, `./${last}`, `${last}/`]),
  "src/../*.ts",
  "{src/lib,node_modules}/**/*.ts",
  "**/.hidden/*",
  "missing/**",
  "",
  ".",
  ["*.ts", "**/a.ts"],
];
const OPTIONS = [
  {},
  { cwd: "src" },
  { withFileTypes: true },
  { exclude: ["node_modules/**", "**/*.test.ts"] },
  { exclude: (name: string) => name === "node_modules" },
];

/** Node's two calls give the Dirent of the working directory different names. */
const show = (entry: string | Dirent) =>
  typeof entry === "string"
    ? entry
    : `${entry.name.replace(/^\d+$/, ".")} ${entry.isDirectory()} ${entry.isSymbolicLink()}`;

async function search({ fs }: Side, pattern: string | string[], options: object) {
  const later: string[] = [];
  for await (const entry of fs.glob(pattern, options)) later.push(show(entry));
  return { pattern, options, now: fs.globSync(pattern, options).map(show).sort(), later: later.sort() };
}

/** Node promises no order, so the matches are compared as sets. */
export async function compareGlobs(parent: string) {
  let found = 0;
  await inSandbox(parent, async (real, fake) => {
    assert.equal("glob" in fake.fs, "glob" in real.fs);
    if (!("glob" in real.fs)) return;
    for (const { fs } of [real, fake]) {
      for (const file of FILES) {
        fs.mkdirSync(dirname(file), { recursive: true });
        fs.writeFileSync(file, "");
      }
      for (const [path, target] of Object.entries(LINKS)) fs.symlinkSync(target, path);
    }
    for (const pattern of [...PATTERNS, `${real.root}/src/**/*.ts`]) {
      for (const options of OPTIONS) {
        const expected = await search(real, pattern, options);
        assert.deepEqual(await search(fake, pattern, options), expected);
        found += expected.now.length;
      }
    }
  });
  return { found };
}
