// Tells what an expression refers to, through imports, aliases, casts and `globalThis`.
import type { RuleTester } from "oxlint/plugins-dev";

/** An oxlint rule. Oxlint exports these types only by way of its tester. */
export type Rule = Extract<Parameters<RuleTester["run"]>[1], { create?: unknown; createOnce?: never }>;
export type Context = Parameters<Rule["create"]>[0];
export type Visitor = ReturnType<Rule["create"]>;
export type Node = Parameters<NonNullable<Visitor[string]>>[0];
export type NodeOf<T extends string> = Extract<Node, { type: T }>;

type Definition = ReturnType<Context["sourceCode"]["getScope"]>["variables"][number]["defs"][number];

/** Where a value comes from. */
export interface Origin {
  /** The module, without `node:`, or undefined for a global. */
  readonly module: string | undefined;
  readonly path: readonly string[];
}

const GLOBAL_OBJECTS = new Set(["globalThis", "global", "window", "self"]);

/** Makes a rule that reports problems. */
export const defineRule = (description: string, create: (context: Context) => Visitor): Rule => ({
  meta: { type: "problem", docs: { description } },
  create,
});

/** An expression without the wrappers that leave its value as it is. */
export function unwrap(node: Node): Node {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "ChainExpression":
      return unwrap(node.expression);
    default:
      return node;
  }
}

/** The text of a string literal. */
export const textOf = (node: Node | undefined): string | undefined =>
  node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;

/** The name of a member or a property; `?` when it is computed at run time. */
export const keyOf = (key: Node, isComputed: boolean): string =>
  textOf(key) ?? (key.type === "Identifier" && !isComputed ? key.name : "?");

/** The names along a chain of members and calls, as written: `test.each(rows).skip` gives test, each, skip. */
export function chainOf(expression: Node): string[] {
  const node = unwrap(expression);
  if (node.type === "MemberExpression") return [...chainOf(node.object), keyOf(node.property, node.computed)];
  if (node.type === "CallExpression") return chainOf(node.callee);
  if (node.type === "TaggedTemplateExpression") return chainOf(node.tag);
  return [node.type === "Identifier" ? node.name : "?"];
}

/** The module that `require("x")`, `process.getBuiltinModule("x")` or `await import("x")` loads. */
export function loadedBy(node: Node): string | undefined {
  if (node.type === "AwaitExpression" && node.argument.type === "ImportExpression")
    return textOf(node.argument.source);
  if (node.type !== "CallExpression" || unwrap(node.callee).type === "CallExpression") return undefined;
  return /^require$|(?:^|\.)getBuiltinModule$/.test(chainOf(node.callee).join("."))
    ? textOf(node.arguments[0])
    : undefined;
}

function definitionOf(context: Context, node: NodeOf<"Identifier">): Definition | undefined {
  let scope: ReturnType<Context["sourceCode"]["getScope"]> | null = context.sourceCode.getScope(node);
  for (; scope; scope = scope.upper) {
    const variable = scope.set.get(node.name);
    if (variable) return variable.defs[0];
  }
  return undefined;
}

/** A module itself, as an origin. */
export const fromModule = (specifier: string): Origin => ({
  module: specifier.replace(/^node:/, ""),
  path: [],
});

function member(origin: Origin | undefined, key: string): Origin | undefined {
  if (!origin) return undefined;
  const isSame = origin.path.length === 0 && (origin.module ? key === "default" : GLOBAL_OBJECTS.has(key));
  return isSame ? origin : { module: origin.module, path: [...origin.path, key] };
}

/** Where an expression's value comes from, or undefined if the file makes it or is handed it. */
export function originOf(context: Context, expression: Node, depth = 0): Origin | undefined {
  const node = unwrap(expression);
  const loaded = loadedBy(node);
  if (loaded) return fromModule(loaded);
  if (node.type === "MetaProperty") return { module: undefined, path: ["import.meta"] };
  if (node.type === "MemberExpression")
    return member(originOf(context, node.object, depth), keyOf(node.property, node.computed));
  // Constants can be defined in a circle.
  if (node.type !== "Identifier" || depth > 20) return undefined;

  const definition = definitionOf(context, node);
  if (!definition) return member({ module: undefined, path: [] }, node.name);
  const { node: site, parent } = definition;
  if (parent?.type === "ImportDeclaration") {
    const origin = fromModule(parent.source.value);
    return site.type === "ImportSpecifier" ? member(origin, keyOf(site.imported, false)) : origin;
  }
  if (site.type !== "VariableDeclarator" || !site.init) return undefined;
  if (parent?.type !== "VariableDeclaration" || parent.kind !== "const") return undefined;
  const origin = originOf(context, site.init, depth + 1);
  if (site.id.type === "Identifier") return origin;
  const property = definition.name.parent;
  const isPicked = property?.type === "Property" && property.parent === site.id;
  return isPicked ? member(origin, keyOf(property.key, property.computed)) : undefined;
}

/** An origin as a dotted name, the same for a global and for the Node module that has its twin. */
export const nameOf = (origin: Origin | undefined): string =>
  origin
    ? [origin.module ?? [], origin.path]
        .flat()
        .join(".")
        .replace(/^perf_hooks\./, "")
        .replace(/^crypto\.webcrypto\./, "crypto.")
    : "";

/** The advice for a name. */
export const adviceFor = (bans: Readonly<Record<string, string>>, name: string): string | undefined =>
  Object.hasOwn(bans, name) ? bans[name] : undefined;
