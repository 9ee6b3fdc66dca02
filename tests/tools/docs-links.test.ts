// Every relative link of the manual leads to a file, and to a heading in it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/run.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "examples/README.md",
  "examples/shop/README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
];

const proseOf = (path: string) => readFileSync(path, "utf8").replaceAll(/^```.*?^```$/gms, "");

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (path: string) =>
  Array.from(proseOf(path).matchAll(/^#+ (.+)$/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function resolves(page: string, link: string) {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(page), file) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const linksOf = (page: string) =>
  Array.from(proseOf(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link = ""]) => link);

test("no link is broken", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter((link) => !resolves(join(ROOT, page), link))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksOf("README.md")).toEqual(
    expect.arrayContaining(PAGES.filter((page) => page.startsWith("docs/"))),
  );
});
