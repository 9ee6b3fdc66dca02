// Rules about reaching for, or replacing, what the whole process shares.
import { isBuiltin } from "node:module";
import {
  ADVICE,
  AMBIENT_EXPORTS,
  AMBIENT_GLOBALS,
  AMBIENT_MEMBERS,
  AMBIENT_MODULES,
  RESTRICTED_PROPERTIES,
  VI_METHODS,
} from "./bans.js";
import { resolvesAgainstCwd } from "./paths.js";
import {
  adviceFor,
  type Context,
  defineRule,
  fromModule,
  keyOf,
  loadedBy,
  nameOf,
  type Node,
  type NodeOf,
  originOf,
  type Rule,
  unwrap,
} from "./syntax.js";

const AMBIENT = {
  ...AMBIENT_GLOBALS,
  ...AMBIENT_MEMBERS,
  ...AMBIENT_EXPORTS,
  "import.meta.env": AMBIENT_MEMBERS["process.env"]!,
};

const WIRING = /^stillport\/context\.(?:definePort(?:\.lazy)?|wirePorts)$/;

/** Whether a node is part of a port's real implementation, which is an adapter wherever it is written. */
function isInPort(context: Context, node: Node | null): boolean {
  if (!node) return false;
  const isWiring = node.type === "CallExpression" && WIRING.test(nameOf(originOf(context, node.callee)));
  return isWiring || isInPort(context, node.parent);
}

const imports = ({ sourceCode }: Context, specifier: string): boolean =>
  sourceCode.ast.body.some((node) => node.type === "ImportDeclaration" && node.source.value === specifier);

export const noAmbientAccess: Rule = defineRule(
  "Forbids the ways to the outside world that oxlint's no-restricted rules do not see.",
  (context) => {
    function report(node: Node, message: string): void {
      if (!isInPort(context, node)) context.report({ node, message });
    }
    function check(node: Node, name: string, written?: string): void {
      const advice = adviceFor(AMBIENT, name);
      // The email adapter is made from a transport.
      if (name === "nodemailer.createTransport" && imports(context, "stillport/adapters/email")) return;
      // Spelled out plainly, it is no-restricted-properties' to report.
      if (advice && !(written === name && adviceFor(RESTRICTED_PROPERTIES, name)))
        report(node, `${name} reaches past the ports. ${advice}`);
    }
    function checkMember(node: Node, object: Node, key: string): void {
      const origin = originOf(context, object);
      const written = object.type === "Identifier" ? `${object.name}.${key}` : undefined;
      if (origin) check(node, nameOf({ ...origin, path: [...origin.path, key] }), written);
    }
    function checkDate(node: NodeOf<"NewExpression" | "CallExpression">): void {
      // Called without `new`, Date ignores its arguments.
      const isNow = node.type === "CallExpression" || node.arguments.length === 0;
      if (isNow && nameOf(originOf(context, node.callee)) === "Date")
        report(node, `This Date reads the real time. ${ADVICE.now}`);
    }
    return {
      // Oxlint's no-restricted-globals would also flag the type `typeof fetch`, which is how a port is declared.
      Program() {
        for (const { identifier } of context.sourceCode.scopeManager.scopes.flatMap(
          (each) => each.references,
        )) {
          const { name, parent } = identifier;
          const isType = parent.type === "TSTypeQuery" || parent.type === "TSQualifiedName";
          if (adviceFor(AMBIENT_GLOBALS, name) && !isType && nameOf(originOf(context, identifier)) === name)
            check(identifier, name);
        }
      },
      NewExpression: checkDate,
      CallExpression(node) {
        checkDate(node);
        const loaded = loadedBy(node) ?? "";
        const advice = adviceFor(AMBIENT_MODULES, loaded);
        if (advice) report(node, `${loaded} reaches past the ports. ${advice}`);
        if (resolvesAgainstCwd(context, node))
          report(node, `This path depends on the real working directory. ${ADVICE.resolve}`);
      },
      MemberExpression: (node) => checkMember(node, node.object, keyOf(node.property, node.computed)),
      ImportSpecifier(node) {
        const isType = [node, node.parent].some((each) => "importKind" in each && each.importKind === "type");
        const uses = context.sourceCode.getDeclaredVariables(node).flatMap(({ references }) => references);
        const isForPorts = uses.length > 0 && uses.every(({ identifier }) => isInPort(context, identifier));
        if (!isType && !isForPorts) check(node, nameOf(originOf(context, node.local)));
      },
      ExportNamedDeclaration({ source, specifiers, exportKind }) {
        if (!source || exportKind === "type") return;
        for (const each of specifiers)
          if (each.exportKind !== "type")
            check(each, nameOf({ ...fromModule(source.value), path: [keyOf(each.local, false)] }));
      },
      VariableDeclarator({ id, init }) {
        if (id.type !== "ObjectPattern" || !init) return;
        for (const property of id.properties)
          if (property.type === "Property")
            checkMember(property, init, keyOf(property.key, property.computed));
      },
    };
  },
);

const REDEFINES = /^(?:Object|Reflect)\.(?:assign|set|defineProperty|defineProperties|deleteProperty)$/;

export const noGlobalPatching: Rule = defineRule(
  "Forbids changing a global, the environment or one of Node's modules.",
  (context) => {
    function check(node: Node, target: Node): void {
      const origin = originOf(context, target);
      if (!origin || (origin.module !== undefined && !isBuiltin(origin.module))) return;
      const name = nameOf(origin) || "globalThis";
      if (/^(?:module|exports|process\.exitCode)\b/.test(name)) return;
      const advice = /^(?:process|import\.meta)\.env\b/.test(name) ? ADVICE.fakeEnv : ADVICE.fakeGlobal;
      context.report({
        node,
        message: `Changing ${name.replace(/\.\?.*/, "")} affects other tests. ${advice}`,
      });
    }
    return {
      AssignmentExpression: (node) => check(node, node.left),
      UpdateExpression: (node) => check(node, node.argument),
      UnaryExpression(node) {
        if (node.operator === "delete") check(node, node.argument);
      },
      CallExpression(node) {
        const [target] = node.arguments;
        const name = nameOf(originOf(context, node.callee));
        if (target && REDEFINES.test(name)) check(node, target);
        if (name === "process.chdir")
          context.report({
            node,
            message: `Changing the working directory affects other tests. ${ADVICE.fakeCwd}`,
          });
      },
    };
  },
);

export const noIndirectMocking: Rule = defineRule(
  "Forbids the methods of vi where vitest/no-restricted-vi-methods does not see them.",
  (context) => ({
    CallExpression(node) {
      const origin = originOf(context, node.callee);
      const [object = "", method = ""] = origin?.path.slice(-2) ?? [];
      const advice = ["vi", "vitest", "jest"].includes(object) && adviceFor(VI_METHODS, method);
      if (!advice) return;
      const callee = unwrap(node.callee);
      const isPlain =
        callee.type === "MemberExpression" &&
        callee.object.type === "Identifier" &&
        (origin?.module ?? "vitest") === "vitest";
      if (!isPlain) context.report({ node: callee, message: advice });
    },
  }),
);

const TIMERS =
  /^(?:timers\.|timers\.promises\.|timers\/promises\.)?(?:setTimeout|setInterval|scheduler\.wait)$/;
const SLEEPS = /^(?:Atomics\.wait|Bun\.sleep|Bun\.sleepSync|delay|sleep-promise)$/;

export const noRealSleep: Rule = defineRule("Forbids waiting for real time to pass.", (context) => ({
  CallExpression(node) {
    const origin = originOf(context, node.callee);
    const [first] = node.arguments;
    const name = nameOf(origin);
    const timer = name === "util.promisify" && first ? nameOf(originOf(context, first)) : name;
    const callee = unwrap(node.callee);
    const isPageWait =
      callee.type === "MemberExpression" && keyOf(callee.property, callee.computed) === "waitForTimeout";
    const isReal = TIMERS.test(timer) && !imports(context, "stillport/bridge");
    if (isReal || SLEEPS.test(name) || isPageWait)
      context.report({
        node,
        message:
          "This waits for real time. Move the fake clock with clock.run() or clock.advance(), " +
          "or wait for the event itself: held.arrived, or expect.poll() on real things. " +
          "With the bridge plugin timers are virtual, so turn this rule off.",
      });
  },
}));
