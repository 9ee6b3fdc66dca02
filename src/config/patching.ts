// Looks for writes to shared state. It knows no scopes, so a local that shadows a global counts as the global.
import { namesOf, type Source, words } from "./source.js";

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
/** `(global as any)`, which is read as `global` */
const CAST = new RegExp(
  String.raw`(?<![\w$)\]])\((?:<[^()]{1,200}>)?\s*(?:await\s+)?([\w$.]+)(?:\s+(?:as|satisfies)\s(?:[^()]|\([^()]*\)){1,500})?\s*\)`,
  "g",
);
/** `a.b[c] = d`, or `a.b++` */
const WRITE = new RegExp(`${NAME}((?:${MEMBER}){0,20})${ASSIGNS}`, "g");
/** `[a.b] = c` */
const SPREAD_WRITE = /(?<=^|[;{(\n])[ \t]*[[{]([^=;{}]{1,200})[\]}]\s*=(?![=>])/g;
/** `delete a.b`, `++a.b`, or `Object.assign(a, b)` and its kin */
const REDEFINITION =
  /(?:\bdelete\s|(?<![\w$)\]])(?:\+\+|--)(?=\w)|\b(?:Object|Reflect)\s*\.\s*(?:assign|set|define\w+|deleteProperty|setPrototypeOf|freeze)\s*\()[\s(]*([\w$]+)(?![\w$.]*\()/g;
/** `a.b.push(c)` and its kin */
const LIST_CHANGE = new RegExp(
  String.raw`${NAME}((?:${MEMBER}){0,20})\s*\.(?:push|pop|shift|unshift|splice)\s*\(`,
  "g",
);
/** `const a = b.c`, or `const { a } = b` */
const ALIAS = new RegExp(
  String.raw`\b(?:const|let|var)\s+([\w$]+|\{[^{}]*\})\s*(?::[^=;]{1,200})?=\s*(?:await\s+)?([\w$]+)(?:${MEMBER}){0,20}\s*?(?:[;,\n]|as\b|$)`,
  "g",
);
const GLOBAL_PASSED_ON = /[(,]\s*(?:globalThis|global)\s*(?:[,)]|as\b)/;

const showPath = (root: string, members: string): string =>
  root + members.replace(/\[.*\]/s, "[…]").replace(/\s/g, "");

/** Finds a write to anything that outlives the file: a global, an import, or an alias of either. */
export function patching(source: Source): string | undefined {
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
      return `assigns to ${showPath(root, members)}`;
  }
  for (const [, targets = ""] of code.matchAll(SPREAD_WRITE))
    for (const [, root = ""] of targets.matchAll(/(?<![\w$.])([\w$]+)[.[]/g))
      if (isShared(root)) return `changes ${root}`;
  for (const [, root = ""] of code.matchAll(REDEFINITION)) if (isShared(root)) return `changes ${root}`;
  for (const [, root = "", members = ""] of code.matchAll(LIST_CHANGE))
    if (isShared(root)) return `changes ${showPath(root, members)}`;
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
