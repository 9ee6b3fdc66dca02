// Reads a file into the parts of its syntax tree that run, each with the names that it can see.
import { createRequire } from "node:module";
import type * as Babel from "@babel/parser";
import type { Node } from "@babel/types";

/** One module that a file loads at run time. */
export interface Import {
  readonly specifier: string;
  /** Nothing is taken from it, so it is loaded for what it does. */
  readonly isForEffect: boolean;
}

/** A declared name. */
export interface Binding {
  readonly site: Site;
  /** The module that it is imported from. */
  readonly module?: string | undefined;
  /** What it starts as. */
  readonly init?: Node | null | undefined;
  /** The members of the module, or of `init`, that lead to it. */
  readonly path: readonly string[];
  /** It lives as long as its module. */
  readonly isTopLevel?: boolean;
}

interface Scope {
  readonly parent: Scope | undefined;
  readonly isFunction: boolean;
  readonly names: Map<string, Binding>;
}

/** A node in its place. */
export interface Site {
  readonly node: Node;
  readonly parent: Site | undefined;
  readonly scope: Scope;
  /** It runs when a function is called, and not when the file is loaded. */
  readonly isDeferred: boolean;
}

/** A source file, without its types. */
export interface Source {
  readonly text: string;
  readonly sites: readonly Site[];
  readonly imports: readonly Import[];
}

/** A set of names, written as text. */
export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const FUNCTIONS = words(`
  ArrowFunctionExpression FunctionExpression FunctionDeclaration ObjectMethod ClassMethod ClassPrivateMethod`);
const BLOCKS = words(`
  BlockStatement StaticBlock TSModuleBlock CatchClause SwitchStatement ForStatement ForInStatement ForOfStatement`);
/** TypeScript's nodes that run, or hold code that does. */
const RUNNING_TS = words(`
  TSAsExpression TSSatisfiesExpression TSNonNullExpression TSTypeAssertion TSInstantiationExpression TSModuleDeclaration
  TSModuleBlock TSImportEqualsDeclaration TSParameterProperty TSExportAssignment`);

/** The text of a string literal. */
export function textOf(node: Node | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  return node?.type === "TemplateLiteral" && node.expressions.length === 0
    ? node.quasis[0]!.value.raw
    : undefined;
}

/** The name of a member or a property; `…` when it is computed at run time. */
export const keyOf = (key: Node, isComputed: boolean | undefined): string =>
  textOf(key) ?? (key.type === "Identifier" && !isComputed ? key.name : "…");

/** The names and members that a pattern assigns to, each with the keys that lead to it. */
export function targetsOf(node: Node | null | undefined, path: string[] = []): [Node, string[]][] {
  if (!node) return [];
  switch (node.type) {
    case "ObjectPattern":
      return node.properties.flatMap((each) =>
        each.type === "RestElement"
          ? targetsOf(each)
          : targetsOf(each.value, [...path, keyOf(each.key, each.computed)]),
      );
    case "ArrayPattern":
      return node.elements.flatMap((each) => targetsOf(each, [...path, "…"]));
    case "AssignmentPattern":
      return targetsOf(node.left, path);
    case "RestElement":
      return targetsOf(node.argument, ["..."]);
    case "TSParameterProperty":
      return targetsOf(node.parameter);
    default:
      return [[node, path]];
  }
}

/** What a name means at a site, or undefined for a global. */
export function bindingOf(name: string, site: Site): Binding | undefined {
  let binding: Binding | undefined;
  for (let scope: Scope | undefined = site.scope; scope && !binding; scope = scope.parent)
    binding = scope.names.get(name);
  return binding;
}

/** The expression that names the module which `import(…)` or `require(…)` loads. */
export function loadedBy(node: Node, site: Site): Node | undefined {
  if (node.type === "ImportExpression") return node.source;
  const isRequire =
    node.type === "CallExpression" &&
    node.callee.type === "Identifier" &&
    node.callee.name === "require" &&
    !bindingOf("require", site);
  return isRequire ? node.arguments[0] : undefined;
}

function isType(node: Node): boolean {
  const { type } = node;
  if (type === "Identifier") return false;
  if (type.startsWith("TS") && !RUNNING_TS.has(type)) return true;
  const { declare, importKind, exportKind } = node as {
    declare?: true;
    importKind?: string;
    exportKind?: string;
  };
  return declare === true || importKind === "type" || exportKind === "type";
}

function bind(scope: Scope, pattern: Node | null | undefined, binding: Binding): void {
  for (const [target, keys] of targetsOf(pattern)) {
    if (target.type !== "Identifier") continue;
    // What a rest element gathers is a new object.
    const init = keys[0] === "..." ? undefined : binding.init;
    scope.names.set(target.name, {
      site: binding.site,
      module: binding.module,
      init,
      isTopLevel: !scope.parent,
      path: [...binding.path, ...keys],
    });
  }
}

const functionScopeOf = (scope: Scope): Scope => (scope.isFunction ? scope : functionScopeOf(scope.parent!));

/** Adds the names that a node declares. `inner` is the scope of its children. */
function declare(site: Site, inner: Scope): void {
  const { node, scope, parent } = site;
  const plain = { site, path: [] };
  if (inner.isFunction && "params" in node) for (const param of node.params) bind(inner, param, plain);
  if (FUNCTIONS.has(node.type) && node.type !== "ArrowFunctionExpression") {
    // In these, `this` is the class or the object that the module itself holds.
    const isOfModule = ("static" in node && node.static === true) || node.type === "ObjectMethod";
    inner.names.set("this", { ...plain, isTopLevel: isOfModule && !site.isDeferred });
  }
  switch (node.type) {
    case "CatchClause":
      return bind(inner, node.param, plain);
    case "FunctionExpression":
    case "ClassExpression":
      return bind(inner, node.id, plain);
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSModuleDeclaration":
      return bind(scope, node.id, plain);
    case "VariableDeclarator": {
      const isVar = (parent!.node as { kind?: string }).kind === "var";
      return bind(isVar ? functionScopeOf(scope) : scope, node.id, { site, path: [], init: node.init });
    }
    case "TSImportEqualsDeclaration":
      return bind(scope, node.id, { site, path: [], module: importOf(site)?.specifier });
    case "ImportDeclaration":
      for (const each of node.specifiers) {
        const path = each.type === "ImportSpecifier" ? [keyOf(each.imported, false)] : [];
        if (!isType(each)) bind(scope, each.local, { site, path, module: node.source.value });
      }
  }
}

function importOf(site: Site): Import | undefined {
  const { node, parent } = site;
  const { type } = node;
  if (type === "ImportDeclaration" || type === "ExportNamedDeclaration" || type === "ExportAllDeclaration") {
    const { source, specifiers } = node as { source?: { value: string }; specifiers?: Node[] };
    const isForEffect = specifiers?.length === 0;
    return source && (isForEffect || !specifiers?.every(isType))
      ? { specifier: source.value, isForEffect }
      : undefined;
  }
  if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference")
    return { specifier: node.moduleReference.expression.value, isForEffect: false };
  const specifier = textOf(loadedBy(node, site));
  if (specifier === undefined) return undefined;
  const user = parent!.node.type === "AwaitExpression" ? parent!.parent! : parent!;
  return { specifier, isForEffect: user.node.type === "ExpressionStatement" };
}

const isNode = (value: unknown): value is Node => typeof (value as Partial<Node> | null)?.type === "string";

/** Each node that runs, in the order of the text. A loop, since generated code nests deeper than the stack allows. */
function sitesOf(program: Node): Site[] {
  const top = { parent: undefined, isFunction: true, names: new Map() };
  const stack: Site[] = [{ node: program, parent: undefined, scope: top, isDeferred: false }];
  const sites: Site[] = [];
  for (let site = stack.pop(); site; site = stack.pop()) {
    const { node } = site;
    sites.push(site);
    if (node.type === "Identifier") continue;
    const isFunction = FUNCTIONS.has(node.type);
    const scope =
      isFunction || BLOCKS.has(node.type) ? { parent: site.scope, isFunction, names: new Map() } : site.scope;
    declare(site, scope);
    const isDeferred = site.isDeferred || isFunction;
    const parent = site;
    const visit = (child: unknown): void => {
      if (isNode(child) && !isType(child)) stack.push({ node: child, parent, scope, isDeferred });
    };
    for (const value of Object.values(node).reverse()) {
      if (typeof value !== "object") continue;
      if (!Array.isArray(value)) visit(value);
      else for (let index = value.length - 1; index >= 0; index--) visit(value[index]);
    }
  }
  return sites;
}

let parser: typeof Babel | undefined;

/** Reads JavaScript or TypeScript, and throws if it is neither. */
export function readSource(text: string, path: string): Source {
  const plugins: Babel.ParserPlugin[] = [
    "typescript",
    "decorators",
    "decoratorAutoAccessors",
    "deprecatedImportAssert",
  ];
  parser ??= createRequire(import.meta.url)("@babel/parser") as typeof Babel;
  const { program } = parser.parse(text, {
    sourceType: "module",
    plugins: /\.[cm]?ts$/.test(path) ? plugins : [...plugins, "jsx"],
    errorRecovery: true,
    attachComment: false,
    createImportExpressions: true,
  });
  const sites = sitesOf(program);
  const imports = sites.map(importOf).filter((each) => each !== undefined);
  return { text, sites, imports };
}
