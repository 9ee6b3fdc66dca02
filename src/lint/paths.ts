// Tells a `path.resolve` that falls back on the working directory of the real process.
import { win32 } from "node:path";
import { chainOf, type Context, nameOf, type Node, type NodeOf, originOf, textOf } from "./syntax.js";

/** Names that always stand for an absolute path. */
const ABSOLUTE = /^(?:__dirname|__filename|dirname|filename|cwd|homedir|tmpdir|fileURLToPath)$/;

/** Undefined where only the running program can tell. */
function isAbsolute(node: Node): boolean | undefined {
  const start = node.type === "TemplateLiteral" ? node.quasis[0]!.value.raw || undefined : textOf(node);
  // Windows' rule also takes a path that starts with a slash.
  if (start !== undefined) return win32.isAbsolute(start);
  return ABSOLUTE.test(chainOf(node).at(-1)!) || undefined;
}

/** A first part that may be absolute is taken for a root, unless it is the only part. */
export function resolvesAgainstCwd(context: Context, node: NodeOf<"CallExpression">): boolean {
  if (!/^path(?:[./](?:posix|win32))?\.resolve$/.test(nameOf(originOf(context, node.callee)))) return false;
  const parts = node.arguments.map(isAbsolute);
  return !parts.includes(true) && (parts.length <= 1 || parts[0] === false);
}
