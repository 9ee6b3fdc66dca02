// What in one file could reach the next file in the same worker. When in doubt, it is a leak.
import { namesOf, type Source } from "./source.js";

/** How a file comes to run: Vitest runs tests and setup files each time, and an import once per worker. */
export interface Role {
  readonly isEntry: boolean;
  readonly isSetup: boolean;
}

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const HARMLESS_VI = words(`
  fn mocked mockObject isMockFunction isFakeTimers waitFor waitUntil defineHelper setConfig resetConfig
  clearAllMocks resetAllMocks restoreAllMocks unstubAllEnvs unstubAllGlobals useRealTimers`);
const GLOBAL_OBJECTS = words("globalThis global window self");
const GLOBALS = words(`
  globalThis global window self process console crypto performance navigator document location localStorage
  sessionStorage require fetch setTimeout clearTimeout setInterval clearInterval setImmediate queueMicrotask
  structuredClone`);
const BUILT_IN_CLASSES = words(`
  AbortController AbortSignal Array BigInt Blob Boolean Buffer Date Error EventSource EventTarget File FormData
  Function Headers Intl JSON Map Math Number Object Promise Reflect RegExp Request Response Set String Symbol
  Temporal TextDecoder TextEncoder Uint8Array URL URLSearchParams WeakMap WebSocket XMLHttpRequest`);

const NAME = String.raw`(?<![\w$.#])([A-Za-z_$][\w$]*)`;
const MEMBER = String.raw`\s*!?(?:\??\.\s*[\w$]+|\[(?:[^[\]]|\[[^[\]]*\]){1,200}\])`;
const ASSIGNS = String.raw`(?:\s*!?\s*(?:[-+*/%|&]|\|\||&&|\?\?)?=(?![=>])|\+\+|--)`;
const CAST = new RegExp(
  String.raw`(?<![\w$)\]])\((?:<[^()]{1,200}>)?\s*(?:await\s+)?([\w$.]+)(?:\s+(?:as|satisfies)\s(?:[^()]|\([^()]*\)){1,500})?\s*\)`,
  "g",
);
const WRITE = new RegExp(`${NAME}((?:${MEMBER}){0,20})${ASSIGNS}`, "g");
const SPREAD_WRITE = /(?<=^|[;{(\n])[ \t]*[[{]([^=;{}]{1,200})[\]}]\s*=(?![=>])/g;
const REDEFINITION =
  /\b(?:delete\s|(?:Object|Reflect)\s*\.\s*(?:assign|set|define\w+|deleteProperty|setPrototypeOf|freeze)\s*\()[\s(]*([\w$]+)(?![\w$.]*\()/g;
const ALIAS = new RegExp(
  String.raw`\b(?:const|let|var)\s+([\w$]+|\{[^{}]*\})\s*(?::[^=;]{1,200})?=\s*(?:await\s+)?([\w$]+)(?:${MEMBER}){0,20}\s*?(?:[;,\n]|as\b|$)`,
  "g",
);
const VI_CALL = /(?<![\w$]|meta\.)(vi|vitest|jest)\s*[!?]?\.\s*([a-z][\w$]*)/g;
const VI_PASSED_ON = /(?<![\w$]|typeof\s|meta\.)(?:vi|vitest|jest)(?![\w$]|\s*[!?]?\.)/;
const GLOBAL_PASSED_ON = /[(,]\s*(?:globalThis|global)\s*(?:[,)]|as\b)/;
const CHANGES_PROCESS =
  /\b(?:chdir|loadEnvFile|setGlobalDispatcher|setGlobalOrigin|syncBuiltinESMExports|removeAllListeners(?<=process\.\w+))(?=\s*\()/;
/** Harmless in a setup file, which does the same for every test file. */
const CHANGES_DEFAULTS = /\b(?:seedEnv|addEqualityTesters|addSnapshotSerializer)(?=\s*\()/;
const UNKNOWN_IMPORT = /(?<![\w$.])(?:import|require|eval)\s*\(|\bimport\.meta\.glob\b/;
const KEEPS_A_MOCK =
  /^ ?(?<!\n )(?:export|const|let|var)\b(?:(?!=>|\bfunction\b|\n\w)[^]){0,2000}?\bvi\.fn\b/m;
const BRACE_OR_HOOK =
  /[{}]|(?<![\w$.]|=>\s*)(?:(?:test|it)\.)?(?:before|after|around)(?:Each|All)\s*\(|(?<![\w$.]|=>\s*)(?:describe|test|it)\s*\(\s*"/g;

function mocking({ code, imports }: Source): string | undefined {
  for (const [, object, method] of code.matchAll(VI_CALL))
    if (!HARMLESS_VI.has(method!)) return `uses ${object}.${method}`;
  if (imports.some(({ clause }) => /\b(?:vi|vitest|jest)\s+as\b/.test(clause))) return "renames vi";
  // Elsewhere `vi` may well be a locale, so it counts only where it can be Vitest's.
  const canBeVitests = imports.some((each) => each.specifier === "vitest" || namesOf(each).includes("vi"));
  const isPassedOn = canBeVitests ? VI_PASSED_ON.test(code) : /=\s*(?:vi|jest)\b(?!\s*\.)|\bvi\[/.test(code);
  return isPassedOn ? "passes vi on" : undefined;
}

/** Finds a write to anything that outlives the file: a global, an import, or an alias of either. */
function patching(source: Source): string | undefined {
  const code = source.code.replaceAll("import.meta.env", "process.env").replace(CAST, " $1");
  const shared = new Set(source.imports.flatMap(namesOf));
  const isLocal = (name: string): boolean => name === "self" && /\bself\s*[=:]/.test(code);
  const isGlobal = (name: string): boolean =>
    (GLOBALS.has(name) && !isLocal(name)) || BUILT_IN_CLASSES.has(name);
  const isShared = (name: string): boolean => shared.has(name) || isGlobal(name);

  for (const [, pattern, root] of code.matchAll(ALIAS)) {
    if (!isShared(root!)) continue;
    for (const name of pattern!.match(/[\w$]+/g) ?? []) shared.add(name);
  }
  for (const { 1: root = "", 2: members = "", index } of code.matchAll(WRITE)) {
    if (!isShared(root) || (!isGlobal(root) && isType(root + members, code, index))) continue;
    if (members || (isGlobal(root) && startsStatement(code, index) && !isDeclared(root, code)))
      return `assigns to ${root}${members.replace(/\[.*\]/s, "[…]").replace(/\s/g, "")}`;
  }
  for (const [, targets = ""] of code.matchAll(SPREAD_WRITE))
    for (const [, root = ""] of targets.matchAll(/(?<![\w$.])([\w$]+)[.[]/g))
      if (isShared(root)) return `changes ${root}`;
  for (const [, root = ""] of code.matchAll(REDEFINITION)) if (isShared(root)) return `changes ${root}`;
  if (GLOBAL_PASSED_ON.test(code)) return "passes the global object on";
  return undefined;
}

/** Tells the type in `const a: z.ZodType = b` from a target. */
const isType = (name: string, code: string, index: number): boolean =>
  /(?:^|\.)[A-Z$][^.]*$/.test(name) &&
  /(?:: ?| [|&] |extends )$/.test(code.slice(Math.max(0, index - 9), index));

/** Tells `fetch = f` as a statement from a declaration, a default value or a field of a class. */
function startsStatement(code: string, index: number): boolean {
  const before = (end: number): string => code.slice(Math.max(0, end - 200), end).trimEnd();
  if (/(?:=>|\belse)$/.test(before(index))) return true;
  const startsLine = /\n[ \t]*$/.test(code.slice(Math.max(0, index - 200), index));
  if (!(startsLine ? /[^,(:|]$|^$/ : /[;{})]$|^$/).test(before(index))) return false;
  let open = index;
  for (let depth = 1; depth > 0 && open > 0;) depth += { "{": -1, "}": 1 }[code[--open]!] ?? 0;
  return !/(?:[,(]|\b(?:const|let|var)|\bclass\b[^{};]*)$/.test(before(open));
}

const isDeclared = (name: string, code: string): boolean =>
  !GLOBAL_OBJECTS.has(name) && new RegExp(String.raw`\b(?:let|var)\s+${name}\b`).test(code);

/** A shared worker loads a module once, so what it registers on loading would reach the first file only. */
function registersOnLoad(code: string): boolean {
  let depth = 0;
  for (const [found] of code.matchAll(BRACE_OR_HOOK)) {
    if (found === "{") depth++;
    else if (found === "}") depth--;
    else if (depth <= 0) return true;
  }
  return false;
}

/** Says how a file could affect others in its worker, or gives undefined if it cannot. */
export function leakIn(source: Source, { isEntry, isSetup }: Role): string | undefined {
  const { code } = source;
  const call = CHANGES_PROCESS.exec(code) ?? (isSetup ? null : CHANGES_DEFAULTS.exec(code));
  if (call) return `calls ${call[0]}`;
  if (UNKNOWN_IMPORT.test(code)) return "loads code that is known only at run time";
  if (!isEntry && registersOnLoad(code)) return "registers hooks or tests when it is imported";
  if (!isEntry && code.includes("vi.fn") && KEEPS_A_MOCK.test(code)) return "keeps a vi.fn(), with its calls";
  return mocking(source) ?? patching(source);
}

const PATCHING_PACKAGE = new RegExp(
  `^(?:${[
    ...words(`
      msw @mswjs/interceptors nock @pollyjs/.+ fetch-mock @fetch-mock/.+ (?:vitest|jest)-[^/]*mock[^/]* xhr-mock
      axios-mock-adapter aws-sdk-client-mock mock-socket mock-fs mock-require proxyquire esmock testdouble sinon
      @sinonjs/fake-timers mockdate timekeeper timezone-mock jsdom-global global-jsdom @happy-dom/global-registrator
      @testing-library/(?!jest-dom).+ dotenv dotenv-flow @dotenvx/dotenvx @next/env node:test`),
  ].join("|")})(?:/|$)`,
);

/** Whether a package is known to exist in order to patch something. */
export const isPatchingPackage = (specifier: string): boolean => PATCHING_PACKAGE.test(specifier);

/** Whether `import "package"` is known to leave the other files alone. */
export const isHarmlessEffect = (specifier: string): boolean =>
  /^(?:@testing-library\/jest-dom|server-only|client-only)(?:\/|$)/.test(specifier);

/** The environment that a file asks for in a comment. Vitest looks for it anywhere in the text. */
export const environmentIn = (text: string): string | undefined =>
  /@(?:vitest|jest)-environment\s+([\w-]+)/.exec(text)?.[1];
