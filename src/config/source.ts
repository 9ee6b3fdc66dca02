// Reads a file into the parts of its syntax tree that run, each with the names that it can see.
import { parse, type ParserPlugin } from "@babel/parser";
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
  readonly sites: readonly Site[];
  readonly imports: readonly Import[];
}

const FUNCTION = /^(?:(?:Arrow)?Function(?:Expression|Declaration)|(?:Object|Class|ClassPrivate)Method)$/;
const BLOCK = /^(?:BlockStatement|StaticBlock|TSModuleBlock|CatchClause|SwitchStatement|For\w*Statement)$/;
const TYPE =
  /^TS(?!As|Satisfies|NonNull|TypeAssertion|Instantiation|Module|ImportEquals|ParameterProperty|Export)/;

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
export function bindingOf(name: string, { scope }: Pick<Site, "scope">): Binding | undefined {
  return scope.names.get(name) ?? (scope.parent && bindingOf(name, { scope: scope.parent }));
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
  const { declare, importKind, exportKind } = node as {
    declare?: true;
    importKind?: string;
    exportKind?: string;
  };
  return declare === true || importKind === "type" || exportKind === "type" || TYPE.test(node.type);
}

function bind(scope: Scope, pattern: Node | null | undefined, binding: Binding): void {
  for (const [target, keys] of targetsOf(pattern)) {
    if (target.type !== "Identifier") continue;
    // What a rest element gathers is a new object.
    const init = keys[0] === "..." ? undefined : binding.init;
    scope.names.set(target.name, {
      ...binding,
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
  if ("params" in node) for (const param of node.params) bind(inner, param, plain);
  if (node.type === "CatchClause") bind(inner, node.param, plain);
  if (node.type === "FunctionExpression" || node.type === "ClassExpression") bind(inner, node.id, plain);
  if (/^(?:Function|Class|TSModule)Declaration$/.test(node.type))
    bind(scope, (node as { id: Node }).id, plain);
  if (node.type === "VariableDeclarator") {
    const isVar = (parent!.node as { kind?: string }).kind === "var";
    bind(isVar ? functionScopeOf(scope) : scope, node.id, { ...plain, init: node.init });
  }
  if (node.type === "TSImportEqualsDeclaration")
    bind(scope, node.id, { ...plain, module: importOf(site)?.specifier });
  if (parent?.node.type === "ImportDeclaration" && "local" in node) {
    const path = node.type === "ImportSpecifier" ? [keyOf(node.imported, false)] : [];
    bind(scope, node.local, { site, path, module: parent.node.source.value });
  }
}

function importOf(site: Site): Import | undefined {
  const { node, parent } = site;
  if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference")
    return { specifier: node.moduleReference.expression.value, isForEffect: false };
  if (/^(?:Import|ExportNamed|ExportAll)Declaration$/.test(node.type)) {
    const { source, specifiers } = node as { source?: { value: string }; specifiers?: Node[] };
    const isForEffect = specifiers?.length === 0;
    return source && (isForEffect || !specifiers?.every(isType))
      ? { specifier: source.value, isForEffect }
      : undefined;
  }
  const specifier = textOf(loadedBy(node, site));
  if (specifier === undefined) return undefined;
  const user = parent!.node.type === "AwaitExpression" ? parent!.parent! : parent!;
  return { specifier, isForEffect: user.node.type === "ExpressionStatement" };
}

const isNode = (value: unknown): value is Node => typeof (value as Partial<Node> | null)?.type === "string";

function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const value of Object.values(node)) {
    if (Array.isArray(value)) for (const item of value) children.push(item as Node);
    else if (typeof value === "object") children.push(value as Node);
  }
  return children.filter(isNode);
}

/** Reads JavaScript or TypeScript, and throws if it is neither. */
export function readSource(text: string, path: string): Source {
  const plugins: ParserPlugin[] = [
    "typescript",
    "decorators",
    "decoratorAutoAccessors",
    "deprecatedImportAssert",
  ];
  const { program } = parse(text, {
    sourceType: "module",
    plugins: /\.[cm]?ts$/.test(path) ? plugins : [...plugins, "jsx"],
    errorRecovery: true,
    attachComment: false,
    createImportExpressions: true,
  });
  const top = { parent: undefined, isFunction: true, names: new Map() };
  const sites: Site[] = [{ node: program, parent: undefined, scope: top, isDeferred: false }];
  for (const site of sites) {
    const { node } = site;
    const isFunction = FUNCTION.test(node.type);
    const scope =
      isFunction || BLOCK.test(node.type) ? { parent: site.scope, isFunction, names: new Map() } : site.scope;
    declare(site, scope);
    const isDeferred = site.isDeferred || isFunction;
    for (const child of childrenOf(node))
      if (!isType(child)) sites.push({ node: child, parent: site, scope, isDeferred });
  }
  sites.sort((a, b) => a.node.start! - b.node.start!);
  return { sites, imports: sites.flatMap((site) => importOf(site) ?? []) };
}

/** A set of names, written as text. */
export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
