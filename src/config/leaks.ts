// What in one file could reach the next file in the same worker. When in doubt, it is a leak.
import { patching } from "./patching.js";
import { namesOf, type Source, words } from "./source.js";

/** How a file comes to run: Vitest runs tests and setup files each time, and an import once per worker. */
export interface Role {
  readonly isEntry: boolean;
  readonly isSetup: boolean;
}

const HARMLESS_VI = words(`
  fn mocked mockObject isMockFunction isFakeTimers waitFor waitUntil defineHelper setConfig resetConfig
  clearAllMocks resetAllMocks restoreAllMocks unstubAllEnvs unstubAllGlobals useRealTimers`);
const VI_CALL = /(?<![\w$]|meta\.)(vi|vitest|jest)\s*[!?]?\.\s*([a-z][\w$]*)/g;
const VI_PASSED_ON = /(?<![\w$]|typeof\s|meta\.)(?:vi|vitest|jest)(?![\w$]|\s*[!?]?\.)/;
/** The last two hand out modules that the sorter cannot follow. */
const CHANGES_PROCESS =
  /\b(?:chdir|loadEnvFile|setGlobalDispatcher|setGlobalOrigin|syncBuiltinESMExports|createRequire|getBuiltinModule)(?=\s*\()/;
const PROCESS_METHOD =
  /\b(?:umask|on|once|off|\w+Listeners?|set[A-Z]\w+)(?=\s*\()(?<=(?<![\w$.])(?:globalThis\.)?process\s*\.\w+)/;
/** Harmless in a setup file, which does the same for every test file. */
const CHANGES_DEFAULTS =
  /\b(?:seedEnv|addEqualityTesters|addSnapshotSerializer|z\.config|z\.setErrorMap)(?=\s*\()/;
const UNKNOWN_IMPORT = /(?<![\w$.])(?:import|require|eval)\s*\(|\bimport\.meta\.glob\b/;
/** A top-level declaration that reaches `vi.fn` before any function. */
const KEEPS_A_MOCK =
  /^ ?(?<!\n )(?:export|const|let|var)\b(?:(?!=>|\bfunction\b|\n\w)[^]){0,2000}?\bvi\.fn\b/m;
/** A brace, or a hook or test that is not the body of an arrow function. */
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
  const call =
    CHANGES_PROCESS.exec(code) ?? PROCESS_METHOD.exec(code) ?? (isSetup ? null : CHANGES_DEFAULTS.exec(code));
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
      @testing-library/(?!jest-dom).+ dotenv dotenv-flow @dotenvx/dotenvx @next/env node:test @hono/node-server`),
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
