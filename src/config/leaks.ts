// What in one file could reach the next file in the same worker. When in doubt, it is a leak.
import { isBuiltin } from "node:module";
import type { Node } from "@babel/types";
import {
  calleeOf,
  isAction,
  isGlobal,
  isWithinCall,
  nameOf,
  type Origin,
  originOf,
  unwrap,
  writesOf,
} from "./origin.js";
import { loadedBy, type Site, type Source, textOf, words } from "./source.js";

/** How a file comes to run: Vitest runs tests and setup files each time, and an import once per worker. */
export interface Role {
  readonly isEntry: boolean;
  readonly isSetup: boolean;
}

const MOCKERS = words("vi vitest jest");
const REFERENCES = words("Identifier MemberExpression OptionalMemberExpression");
const HARMLESS_VI = words(`
  fn mocked mockObject isMockFunction isFakeTimers waitFor waitUntil defineHelper setConfig resetConfig
  clearAllMocks resetAllMocks restoreAllMocks unstubAllEnvs unstubAllGlobals useRealTimers`);
const CHANGES_PROCESS =
  /^(?:process\.(?:chdir|umask|on|once|off|\w+Listeners?|set[A-Z]\w+)|undici\.setGlobal\w+|module\.syncBuiltinESMExports)$/;
/** Harmless in a setup file, which does the same for every test file. */
const CHANGES_DEFAULTS =
  /(?:^|\.)(?:seedEnv|loadEnvFile|addEqualityTesters|addSnapshotSerializer)$|^zod\b.*\.(?:config|setErrorMap)$/;
const LOADS_UNSEEN = /^(?:eval|process\.glob|process\.getBuiltinModule|module\.createRequire)$/;
/** These may be given the global object. */
const ONLY_LOOKS = /^(?:(?:[\w/]*vitest\.)?expect|\w+\.bind|Object\.(?:keys|hasOwn)|Reflect\.(?:get|has))$/;
const HOOK = /(?:^|\.)(?:before|after|around)(?:Each|All)$/;
const BLOCK = /^(?:vitest\.|stillport\/vitest\.)?(?:describe|suite|test|it)$/;

const isEnv = (origin: Origin): boolean => /^process\.env\b/.test(nameOf(origin) ?? "");

/** The members of Vitest's `vi` that an origin leads through, or undefined if it is something else. */
function viPathOf(origin: Origin | undefined): readonly string[] | undefined {
  const [first = "", ...rest] = origin && !origin.local ? origin.path : [];
  return MOCKERS.has(first) ? rest : undefined;
}

/** Whether a node is used whole: it is no key, no name being declared, and no owner of a member. */
function isValue({ node, parent }: Site): boolean {
  const user = parent?.node as Record<string, unknown> | undefined;
  if (parent?.node.type.startsWith("Import") || parent?.node.type.startsWith("JSX")) return false;
  if (user?.object === node || user?.id === node || user?.exported === node) return false;
  return user?.computed === true || (user?.key !== node && user?.property !== node);
}

/** Whether an expression is an object that this file has made, so that a spy on it ends with the file. */
function isOwnObject(site: Site, index: number): boolean {
  const target = "arguments" in site.node ? site.node.arguments[index] : undefined;
  const { local, path } = (target && originOf(target, site)) ?? {};
  return path?.length === 0 && /^(?:Object|New)Expression$/.test(local?.init ? unwrap(local.init).type : "");
}

function mocking(site: Site, { isEntry, isSetup }: Role): string | undefined {
  const { node, parent } = site;
  if (node.type === "ExportSpecifier" && MOCKERS.has(node.local.name))
    return node.local.name === (node.exported as { name?: string }).name ? undefined : "renames vi";
  if (!REFERENCES.has(node.type) || !isValue(site)) return undefined;
  const path = parent!.node.type === "ExportSpecifier" ? undefined : viPathOf(originOf(node, site));
  if (!path) return undefined;
  const [method] = path;
  if (method === undefined) return "passes vi on";
  if (method === "fn" && !isEntry && !site.isDeferred) return "keeps a vi.fn(), with its calls";
  if (method === "stubEnv" && isSetup && !site.isDeferred) return undefined;
  const isHarmless = HARMLESS_VI.has(method) || (method === "spyOn" && isOwnObject(parent!, 0));
  return isHarmless ? undefined : `uses vi.${method}`;
}

/** Whether a module keeps a value of its own on the global object and reads it back, or sets `__dirname`. Prisma's client needs both. */
function isGlobalCache({ sites }: Source, site: Site, origin: Origin): boolean {
  const [key = "", ...rest] = origin.path;
  if (!isGlobal(origin) || rest.length > 0 || key in globalThis || site.node.type !== "AssignmentExpression")
    return false;
  const { left, operator } = site.node;
  const reads = (other: Site): boolean =>
    other.node !== left &&
    other.node.type === "MemberExpression" &&
    nameOf(originOf(other.node, other)) === key;
  return !site.isDeferred && (operator !== "=" || key === "__dirname" || sites.some(reads));
}

function patching(source: Source, site: Site, { isEntry, isSetup }: Role): string | undefined {
  for (const origin of writesOf(site)) {
    const name = nameOf(origin);
    if (name === undefined || (isGlobal(origin) && /^(?:module|exports|process\.exitCode)\b/.test(name)))
      continue;
    if (isSetup && isEnv(origin) && !isWithinCall(site, (callee) => HOOK.test(callee))) continue;
    if (isEntry || !isGlobalCache(source, site, origin)) return `changes ${name || "the global object"}`;
  }
  const passed = passing(site);
  return passed && !ONLY_LOOKS.test(nameOf(calleeOf(site)) ?? "") ? passed : undefined;
}

/** What a call may change in its arguments. A helper that patches is given an object and the name of a member. */
function passing(site: Site): string | undefined {
  const given = "arguments" in site.node ? site.node.arguments : [];
  for (const [index, arg] of given.entries()) {
    const origin = originOf(arg, site);
    const name = nameOf(origin);
    if (name === undefined) continue;
    if (name === "") return "passes the global object on";
    const key = textOf(given[index + 1]) ?? "";
    const isNodes = (origin!.module === name && isBuiltin(name)) || /^process\.std(?:in|out|err)$/.test(name);
    if (isNodes && /^[a-z]\w*$/i.test(key)) return `passes ${name} on, with the name ${key}`;
  }
  return undefined;
}

/** Whether a name that is put together at run time can only be that of a JSON file. */
const isJson = (specifier: Node): boolean =>
  specifier.type === "TemplateLiteral" && specifier.quasis.at(-1)!.value.raw.endsWith(".json");

function calling(site: Site, { isEntry, isSetup }: Role): string | undefined {
  const name = nameOf(calleeOf(site)) ?? "";
  const loaded = loadedBy(site.node, site);
  if (LOADS_UNSEEN.test(name) || (loaded && textOf(loaded) === undefined && !isJson(loaded)))
    return "loads code that is known only at run time";
  if (CHANGES_PROCESS.test(name) || (!isSetup && CHANGES_DEFAULTS.test(name))) return `calls ${name}`;
  // A shared worker loads a module once, so what it registers on loading would reach the first file only.
  const registers = !isEntry && !site.isDeferred && (HOOK.test(name) || BLOCK.test(name));
  return registers ? "registers hooks or tests when it is imported" : undefined;
}

/** Says how a file could affect others in its worker, or gives undefined if it cannot. */
export function leakIn(source: Source, role: Role): string | undefined {
  // This only skips work: `vi` cannot be reached without one of its names.
  const mayMock = /\b(?:vi|vitest|jest)\b/.test(source.text);
  for (const site of source.sites) {
    const acted = isAction(site) ? (calling(site, role) ?? patching(source, site, role)) : undefined;
    const leak = acted ?? (mayMock ? mocking(site, role) : undefined);
    if (leak) return leak;
  }
  return undefined;
}

const PATCHING_PACKAGE = new RegExp(
  `^(?:${[
    ...words(`
      msw @mswjs/interceptors nock @pollyjs/.+ fetch-mock @fetch-mock/.+ (?:vitest|jest)-[^/]*mock[^/]* xhr-mock
      axios-mock-adapter aws-sdk-client-mock mock-socket mock-fs mock-require proxyquire esmock testdouble sinon
      @sinonjs/fake-timers mockdate timekeeper timezone-mock jsdom-global global-jsdom @happy-dom/global-registrator
      @testing-library/(?!jest-dom).+ @vitest/spy tinyspy node:test @hono/node-server`),
  ].join("|")})(?:/|$)`,
);

/** Whether a package fills `process.env` from a file, which in a setup file gives every test the same. */
export const isEnvLoader = (specifier: string): boolean =>
  /^(?:dotenv|dotenv-flow|dotenv-expand|@dotenvx\/dotenvx|@next\/env)(?:\/|$)/.test(specifier);

/** Whether a package is known to exist in order to patch something. */
export const isPatchingPackage = (specifier: string): boolean => PATCHING_PACKAGE.test(specifier);

/** Whether `import "package"` is known to leave the other files alone. */
export const isHarmlessEffect = (specifier: string): boolean =>
  /^(?:@testing-library\/jest-dom|server-only|client-only|reflect-metadata)(?:\/|$)/.test(specifier);

/** The environment that a file asks for in a comment. Vitest looks for it anywhere in the text. */
export const environmentIn = (text: string): string | undefined =>
  /@(?:vitest|jest)-environment\s+([\w-]+)/.exec(text)?.[1];
