// Every public name has a tooltip, and the manual mentions it or covers it by a naming rule.
import { parse } from "@babel/parser";
import { getBindingIdentifiers, type Node, type Statement } from "@babel/types";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/run.js";

/** Entries that only Stillport's own plugins import. */
const INTERNAL = ["./config/guard", "./config/workflow-runtime", "./oxlint/plugin", "./package.json"];
/** The rules that docs/glossary.md states. */
const NAMING_RULES = /^Fake|^Expected|Options$|Subject$/;

/** Whether each name has a tooltip. */
type Names = Map<string, boolean>;

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const nameOf = (node: Node) => ("name" in node ? (node.name as string) : "");
const hasTooltip = (node: Node) => node.leadingComments?.some(({ value }) => value.startsWith("*")) === true;

function declaredBy(node: Node): string[] {
  return "id" in node && node.id ? [nameOf(node.id)] : Object.keys(getBindingIdentifiers(node));
}

/** The tooltip of another package's name is that package's own. */
function isDocumentedIn(file: string, source: string, name: string): boolean {
  return !source.startsWith(".") || exportsOf(join(dirname(file), source)).get(name) === true;
}

/** Follows a name in `export { name }` to its import or its declaration. */
function isDocumented(file: string, body: Statement[], name: string): boolean {
  return body.some((node) =>
    node.type === "ImportDeclaration"
      ? node.specifiers.some(
          (item) =>
            item.type === "ImportSpecifier" &&
            item.local.name === name &&
            isDocumentedIn(file, node.source.value, nameOf(item.imported)),
        )
      : declaredBy(node).includes(name) && hasTooltip(node),
  );
}

const known = new Map<string, Names>();

function exportsOf(file: string): Names {
  const cached = known.get(file);
  if (cached) return cached;
  const names: Names = new Map();
  const { body } = parse(read(file.replace(/js$/, "ts")), {
    sourceType: "module",
    plugins: ["typescript"],
  }).program;
  for (const node of body) {
    if (node.type === "ExportAllDeclaration")
      for (const entry of exportsOf(join(dirname(file), node.source.value))) names.set(...entry);
    if (node.type !== "ExportNamedDeclaration") continue;
    // Of a function's overloads, the first has the tooltip.
    for (const name of node.declaration ? declaredBy(node.declaration) : [])
      names.set(name, names.get(name) ?? hasTooltip(node));
    for (const item of node.specifiers) {
      const local = "local" in item ? nameOf(item.local) : "";
      const found = node.source
        ? isDocumentedIn(file, node.source.value, local)
        : isDocumented(file, body, local);
      names.set(nameOf(item.exported), found);
    }
  }
  known.set(file, names);
  return names;
}

const { exports } = JSON.parse(read("package.json")) as {
  exports: Record<string, string | { node: string }>;
};
const names = Object.entries(exports)
  .filter(([entry]) => !INTERNAL.includes(entry))
  .flatMap(([, target]) => [
    ...exportsOf((typeof target === "string" ? target : target.node).replace("dist", "src")),
  ]);

test("names are found through re-exports", () => {
  expect(names.map(([name]) => name)).toEqual(
    expect.arrayContaining(["Clock", "fsErrors", "Journal", "definePort"]),
  );
});

test("every export has a tooltip", () => {
  expect(names.filter(([, documented]) => !documented).map(([name]) => name)).toEqual([]);
});

test("the manual covers every export", () => {
  const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((page) => `docs/${page}`)];
  const code = pages.flatMap((page) => read(page).match(/^```.*?^```$|`[^`\n]+`/gms) ?? []);
  const mentioned = new Set(code.join(" ").match(/\w+/g));
  expect(
    names.map(([name]) => name).filter((name) => !mentioned.has(name) && !NAMING_RULES.test(name)),
  ).toEqual([]);
});
