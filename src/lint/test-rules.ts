// Rules about what a test says, and where it lives. Oxlint's Vitest rules see only a `test` or an `expect`
// that is imported from "vitest" itself, so they are blind to Stillport's and to a team's own.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { hasTestEnding, kindOf } from "../config/suffixes.js";
import { ADVICE, WEAK_MATCHERS } from "./bans.js";
import {
  adviceFor,
  chainOf,
  type Context,
  defineRule,
  keyOf,
  type Node,
  type NodeOf,
  originOf,
  type Rule,
  unwrap,
} from "./syntax.js";

type Call = NodeOf<"CallExpression">;

const BLOCKS = new Set(["test", "it", "describe", "suite"]);
const SKIP_ADVICE =
  "A test that may skip itself can pass by never running. " +
  "Give its file a suffix instead: .posix.test, .happy.integration.test, .real.e2e.test or .local.e2e.test.";

/** A chain's names, with an import that was renamed under its first name again. */
function namesIn(context: Context, expression: Node): string[] {
  const names = chainOf(expression);
  let root = unwrap(expression);
  while (root.type === "MemberExpression" || root.type === "CallExpression")
    root = unwrap(root.type === "CallExpression" ? root.callee : root.object);
  const origin = originOf(context, root);
  return origin?.module === undefined ? names : [...origin.path, ...names.slice(1)];
}

const isFunction = (node: Node): node is NodeOf<"ArrowFunctionExpression"> =>
  ["ArrowFunctionExpression", "FunctionExpression", "FunctionDeclaration"].includes(node.type);

const isBlock = (context: Context, node: Node | null): node is Call =>
  node?.type === "CallExpression" && BLOCKS.has(namesIn(context, node.callee)[0] ?? "");

/** Whether `child` runs only on some of the ways through `parent`. */
function isBranch(parent: Node, child: Node): boolean {
  if (parent.type === "IfStatement" || parent.type === "ConditionalExpression") return parent.test !== child;
  if (parent.type === "LogicalExpression") return parent.right === child;
  if (parent.type === "CallExpression") return isFunction(child) && chainOf(parent.callee).at(-1) === "catch";
  return parent.type === "SwitchCase" || parent.type === "CatchClause";
}

/** Climbs from a node to the test or the free-standing function that holds it. */
function isConditional(context: Context, node: Node): boolean {
  for (let child = node; child.parent; child = child.parent) {
    const { parent } = child;
    if (isFunction(child) && (parent.type !== "CallExpression" || isBlock(context, parent))) return false;
    if (isBranch(parent, child)) return true;
  }
  return false;
}

/** The function that holds a node, if it is the body of a test. */
function testBodyOf(context: Context, node: Node): Node | undefined {
  let holder: Node | null = node;
  while (holder && !isFunction(holder)) holder = holder.parent;
  return holder && isBlock(context, holder.parent) ? holder : undefined;
}

/** Whether a call is the last of its chain, so that a chain is reported once. */
const isWhole = (node: Call): boolean =>
  node.parent.type !== "MemberExpression" &&
  !(node.parent.type === "CallExpression" && node.parent.callee === node);

/** Whether a matcher only compares with `undefined` or `null`, as `toBeUndefined` and `toBeNull` do. */
function comparesWithNothing(matcher: string, [value]: Call["arguments"]): boolean {
  const isNothing =
    value?.type === "Identifier"
      ? value.name === "undefined"
      : value?.type === "Literal" && value.raw === "null";
  return isNothing && /^not\.to(?:Be|Equal|StrictEqual)$/.test(matcher);
}

export const noWeakMatchers: Rule = defineRule(
  "Forbids matchers that many wrong values pass.",
  (context) => ({
    CallExpression(node) {
      const callee = unwrap(node.callee);
      if (callee.type !== "MemberExpression") return;
      const names = namesIn(context, callee);
      if (!names.includes("expect")) return;
      const matcher = `${names.includes("not") ? "not." : ""}${names.at(-1)}`;
      const advice =
        names.slice(-2).join(".") === "expect.anything"
          ? "Use the value that you expect, or expect.any() with its class."
          : adviceFor(WEAK_MATCHERS, comparesWithNothing(matcher, node.arguments) ? "toBeDefined" : matcher);
      if (advice)
        context.report({
          node: callee.property,
          message: `${matcher}() passes for many wrong values. ${advice}`,
        });
    },
  }),
);

export const noConditionalExpect: Rule = defineRule("Forbids an assertion that may not run.", (context) => ({
  CallExpression(node) {
    if (unwrap(node.callee).type === "CallExpression") return;
    const isExpect = /^(?:\w+\.)?expect(?:\.soft|\.poll)?$/.test(namesIn(context, node.callee).join("."));
    if (isExpect && isConditional(context, node))
      context.report({
        node,
        message:
          "This assertion may never run. Write one test for each case with test.for(), " +
          "or check a failure with expect().rejects or expect().toThrow().",
      });
  },
}));

export const noConditionalSkip: Rule = defineRule("Forbids a test that may not run.", (context) => {
  const isVariableSkip = (option: Node): boolean =>
    option.type === "ObjectExpression" &&
    option.properties.some(
      (each) =>
        each.type === "Property" &&
        keyOf(each.key, each.computed) === "skip" &&
        each.value.type !== "Literal",
    );

  /** `skip()` or `context.skip()`, taken from the test's own parameter. */
  function isContextSkip(node: Call, names: readonly string[]): boolean {
    if (names.at(-1) !== "skip" || names.length > 2) return false;
    const body = testBodyOf(context, node);
    const parameters = body ? context.sourceCode.getDeclaredVariables(body) : [];
    return parameters.some(({ name }) => name === names[0]);
  }

  return {
    CallExpression(node) {
      const names = namesIn(context, node.callee);
      const isTest = BLOCKS.has(names[0] ?? "") && isWhole(node);
      const maySkip = isTest
        ? node.arguments.some(isVariableSkip) ||
          (node.arguments.some(isFunction) && isConditional(context, node))
        : isContextSkip(node, names) &&
          (isConditional(context, node) || node.arguments.some(({ type }) => type !== "Literal"));
      if (maySkip) context.report({ node: node.callee, message: SKIP_ADVICE });
    },
    MemberExpression(node) {
      const key = keyOf(node.property, node.computed);
      const isChosen = node.parent.type === "ConditionalExpression" && /^(?:skip|todo)$/.test(key);
      if (key === "skipIf" || key === "runIf" || (isChosen && BLOCKS.has(namesIn(context, node)[0] ?? "")))
        context.report({ node, message: SKIP_ADVICE });
    },
    ReturnStatement(node) {
      if (!node.argument && testBodyOf(context, node) && isConditional(context, node))
        context.report({ node, message: SKIP_ADVICE });
    },
  };
});

export const noDomEnvironment: Rule = defineRule("Forbids asking for a simulated DOM.", (context) => ({
  Program() {
    for (const comment of context.sourceCode.getAllComments())
      if (/@(?:vitest|jest)-environment\s+(?:jsdom|happy-dom)\b/.test(comment.value))
        context.report({ loc: comment.loc, message: `A simulated DOM is not a browser. ${ADVICE.dom}` });
  },
}));

/** The folders between a file and its package, or the working directory if it has none. */
function foldersOf({ filename, cwd }: Context): string[] {
  let root = dirname(filename);
  while (root !== cwd && root !== dirname(root) && !existsSync(join(root, "package.json")))
    root = dirname(root);
  return relative(root, dirname(filename)).split(sep);
}

function isBesideItsSource(path: string): boolean {
  const [stem] = basename(path).split(".");
  const siblings = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
  return siblings.some((name) => name.replace(/\.[cm]?[jt]sx?$/, "") === stem && name !== stem);
}

export const noMirroredTests: Rule = defineRule("Forbids unit tests in a tests/ tree.", (context) => ({
  Program() {
    const { filename } = context;
    if (!hasTestEnding(filename) || kindOf(filename) !== "unit") return;
    const folder = foldersOf(context).find((name) => name === "tests" || name === "test");
    if (folder && !isBesideItsSource(filename))
      context.report({
        loc: { line: 1, column: 0 },
        message:
          `This unit test is in ${folder}/. Move it beside the file that it tests, ` +
          "or name it .integration.test or .e2e.test if it uses real things.",
      });
  },
}));
