// Tells what an expression refers to, through scopes, aliases and casts, and what a node writes to.
import type { Node } from "@babel/types";
import { type Binding, bindingOf, keyOf, loadedBy, type Site, targetsOf, textOf, words } from "./source.js";

/** Where a value comes from: a module, a variable of the file's own, or with neither, the global object. */
export interface Origin {
  readonly module?: string;
  readonly local?: Binding;
  readonly path: readonly string[];
}

const GLOBAL_OBJECTS = words("globalThis global window self");
const REDEFINES = /^(?:Object|Reflect)\.(?:assign|set|define\w+|deleteProperty|setPrototypeOf|freeze)$/;
const LIST_CHANGES = words("push pop shift unshift splice");
const COLLECTION_CHANGES = words("set add delete clear");

export const isGlobal = ({ module, local }: Origin): boolean => module === undefined && !local;

/** Such as `process.env.TZ`, `fs.readFile` or `vitest.vi.mock`. Empty for the global object. */
export function nameOf(origin: Origin | undefined): string | undefined {
  if (!origin || origin.local) return undefined;
  return (origin.module === undefined ? origin.path : [origin.module, ...origin.path]).join(".");
}

function member(origin: Origin, key: string): Origin {
  const isSame = origin.path.length === 0 && (isGlobal(origin) ? GLOBAL_OBJECTS.has(key) : key === "default");
  return isSame ? origin : { ...origin, path: [...origin.path, key] };
}

function fromModule(specifier: string): Origin {
  const module = specifier.replace(/^node:/, "");
  return module === "process" ? { path: [module] } : { module, path: [] };
}

/** An expression without the wrappers that leave its value as it is. */
export function unwrap(node: Node): Node {
  if (node.type === "AwaitExpression") return unwrap(node.argument);
  return node.type.startsWith("TS") && "expression" in node ? unwrap(node.expression as Node) : node;
}

/** Undefined for a value that is made on the spot, such as a literal or the result of a call. */
export function originOf(expression: Node, site: Site, seen: readonly Binding[] = []): Origin | undefined {
  const node = unwrap(expression);
  const loaded = textOf(loadedBy(node, site));
  if (loaded !== undefined) return fromModule(loaded);
  // Vitest's `import.meta.env` is `process.env`.
  if (node.type === "MetaProperty") return { path: ["process"] };
  if (node.type === "LogicalExpression") return originOf(node.left, site, seen);
  if (node.type === "MemberExpression" || node.type === "OptionalMemberExpression") {
    const owner = originOf(node.object, site, seen);
    return owner && member(owner, keyOf(node.property, node.computed));
  }
  if (node.type === "ThisExpression") {
    const local = bindingOf("this", site);
    return local && { local, path: [] };
  }
  if (node.type !== "Identifier") return undefined;
  const binding = bindingOf(node.name, site);
  if (!binding) return member({ path: [] }, node.name);
  const { module, init, path } = binding;
  if (module !== undefined) return path.reduce(member, fromModule(module));
  const aliased = init && !seen.includes(binding) && originOf(init, binding.site, [...seen, binding]);
  return aliased ? path.reduce(member, aliased) : { local: binding, path: [] };
}

/** What a call or a `new` runs. */
export function calleeOf(site: Site): Origin | undefined {
  return "callee" in site.node ? originOf(site.node.callee, site) : undefined;
}

/** Whether a site lies in the arguments of a call that `fits`. */
export function isWithinCall(site: Site | undefined, fits: (name: string) => boolean): boolean {
  return site !== undefined && (fits(nameOf(calleeOf(site)) ?? "") || isWithinCall(site.parent, fits));
}

function assigned(target: Node, site: Site): Origin | undefined {
  const node = unwrap(target);
  // Assigning to an alias leaves what it stood for alone.
  const local = node.type === "Identifier" && bindingOf(node.name, site);
  return local ? { local, path: [] } : originOf(node, site);
}

function changedByCall(site: Site, args: readonly Node[]): Origin | undefined {
  const callee = calleeOf(site);
  if (!callee) return undefined;
  if (REDEFINES.test(nameOf(callee) ?? "")) return args[0] && originOf(args[0], site);
  const method = callee.path.at(-1) ?? "";
  // On an import, `set` and `delete` are as likely to be a router's or a database's.
  const isChange = LIST_CHANGES.has(method) || (callee.local && COLLECTION_CHANGES.has(method));
  if (!isChange) return undefined;
  const owner = { ...callee, path: callee.path.slice(0, -1) };
  return nameOf(owner) !== (owner.module ?? "") ? owner : undefined;
}

const ACTIONS = words(`
  AssignmentExpression UpdateExpression UnaryExpression CallExpression OptionalCallExpression NewExpression ImportExpression`);

/** Whether a node can call or change anything. Most cannot, and need no closer look. */
export const isAction = ({ node }: Site): boolean => ACTIONS.has(node.type);

/** What a node assigns to, deletes, or changes in place. */
export function writesOf(site: Site): Origin[] {
  const { node } = site;
  let written: (Origin | undefined)[] = [];
  if (node.type === "AssignmentExpression")
    written = targetsOf(node.left).map(([each]) => assigned(each, site));
  if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
    written = [assigned(node.argument, site)];
  if (node.type === "CallExpression" || node.type === "OptionalCallExpression")
    written = [changedByCall(site, node.arguments)];
  return written.filter((origin) => origin !== undefined);
}
