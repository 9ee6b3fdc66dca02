// Whether a module remembers anything from one test file to the next.
import { calleeOf, isAction, isWithinCall, nameOf, unwrap, writesOf } from "./origin.js";
import type { Site, Source } from "./source.js";

const OWN_MODULE = /^(?:[.~#]|@\/)/;

/** Whether the value of an expression is given a name. */
const isKept = ({ parent }: Site): boolean =>
  /^(?:VariableDeclarator|ObjectProperty|Class\w*Property|ExportDefault\w+|TS(?:As|Satisfies)\w+|AwaitExpression)$/.test(
    parent!.node.type,
  );

/** Whether a call or a `new` runs the project's own code, which may hide a variable in what it makes. */
function runsOwnCode(site: Site): boolean {
  if ("callee" in site.node && unwrap(site.node.callee).type.endsWith("FunctionExpression")) return true;
  const { local, module = "", path = [] } = calleeOf(site) ?? {};
  // A method of a variable is most often a package's, as in `schema.extend()`.
  const isMethod = site.node.type === "CallExpression" && path.length > (local ? 0 : 1);
  return !isMethod && (local !== undefined || OWN_MODULE.test(module));
}

/** Whether a site makes something that is there to be filled: an empty collection, or an object of the project's own making. */
function makesStore(site: Site): boolean {
  const { node } = site;
  if (node.type === "ArrayExpression") return node.elements.length === 0 && isKept(site);
  if (node.type === "CallExpression") return isKept(site) && runsOwnCode(site);
  if (node.type !== "NewExpression") return false;
  const name = nameOf(calleeOf(site)) ?? "";
  if (/^(?:Weak)?(?:Map|Set)$/.test(name)) return node.arguments.length === 0;
  return /^events\b/.test(name) || runsOwnCode(site);
}

/** Whether a module has a variable or a store that its functions change. What is behind a port does not count. */
export function keepsState({ sites }: Source): boolean {
  return sites.some((site) =>
    site.isDeferred
      ? isAction(site) && writesOf(site).some(({ local }) => local?.isTopLevel)
      : makesStore(site) && !isWithinCall(site, (name) => name === "stillport/context.definePort"),
  );
}
