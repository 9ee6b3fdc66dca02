// Whether a module remembers anything from one test file to the next.
import { calleeOf, isWithinCall, nameOf, writesOf } from "./origin.js";
import type { Site, Source } from "./source.js";

/** Whether a site makes something that is there to be filled: an empty collection, or an instance of the project's own class. */
function makesStore(site: Site): boolean {
  const { node, parent } = site;
  if (node.type === "ArrayExpression")
    return (
      node.elements.length === 0 && /^(?:VariableDeclarator|ObjectProperty|TSAs\w+)$/.test(parent!.node.type)
    );
  if (node.type !== "NewExpression") return false;
  const callee = calleeOf(site);
  const name = nameOf(callee) ?? "";
  if (/^(?:Weak)?(?:Map|Set)$/.test(name)) return node.arguments.length === 0;
  return callee?.local !== undefined || /^(?:[.~#]|@\/|events\b)/.test(name);
}

/** Whether a module has a variable or a store that its functions change. What is behind a port does not count. */
export function keepsState({ sites }: Source): boolean {
  return sites.some((site) =>
    site.isDeferred
      ? writesOf(site).some(({ local }) => local?.isTopLevel)
      : makesStore(site) && !isWithinCall(site, (name) => name === "stillport/context.definePort"),
  );
}
