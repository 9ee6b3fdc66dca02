import jsTokens, { type JSXToken, type Token } from "js-tokens";

/** One module that a file loads at run time. */
export interface Import {
  readonly specifier: string;
  /** What stands between `import` or `export` and `from`; empty for `import "x"` and for calls. */
  readonly clause: string;
  readonly isForEffect: boolean;
}

/** A source file, reduced to what runs. */
export interface Source {
  /**
   * The code without comments and import declarations. Each string is `"n"`, its index among the strings,
   * and a call that loads a module by name is `require.module`.
   */
  readonly code: string;
  readonly imports: readonly Import[];
}

const DECLARATION =
  /(?<![\w$.])(?:import|export)\b\s*((?:type\s+)?(?:[^\s"{},;*()=]+\s*,?\s*)?(?:\{[^{}]*\}|\*\s*(?:as\s+[^\s"]+)?)?)\s*\bfrom\s*"(\d+)"|(?<![\w$.])import\s*"(\d+)"/g;
const CALL = /(?<![\w$.])(typeof\s+)?(?:import|require)\s*\(\s*"(\d+)"\s*[,)]/g;
const TYPES_ONLY = /^type\s+[^\s,]|^type\s*[{*]/;

/** A token without the text of literals, so that none of it is mistaken for code. */
function masked(token: Token | JSXToken, strings: string[]): string {
  switch (token.type) {
    case "StringLiteral":
    case "NoSubstitutionTemplate":
      return token.closed ? `"${strings.push(token.value.slice(1, -1)) - 1}"` : token.value;
    case "TemplateHead":
      return "`(";
    case "TemplateMiddle":
      return ",";
    case "TemplateTail":
      return ")`";
    case "RegularExpressionLiteral":
      return token.closed ? "/_/" : token.value;
    case "JSXIdentifier":
      // As a member, an attribute such as `location={here}` is not taken for an assignment.
      return `.${token.value}`;
    case "JSXText":
      // It stays, because a TypeScript generic can pass for a tag, and the code after it for text.
      return token.value.replace(/\s{2,}/g, "\n ");
    default:
      return token.value;
  }
}

/** Shrinks each run of space and comments to a space, a line break, or a line break and an indent. */
function mask(text: string, isJsx: boolean, strings: string[]): string {
  let code = "";
  let gap = "";
  for (const token of isJsx ? jsTokens(text, { jsx: true }) : jsTokens(text)) {
    const { type } = token;
    if (type === "LineTerminatorSequence") gap = "\n";
    else if (type === "WhiteSpace" || type.endsWith("Comment")) gap = gap.startsWith("\n") ? "\n " : " ";
    else {
      code += gap + masked(token, strings);
      gap = "";
    }
  }
  return code;
}

/** Reads JavaScript or TypeScript. It never fails: text that is not valid code reads as best it can. */
export function readSource(text: string, path: string): Source {
  const strings: string[] = [];
  const imports: Import[] = [];
  const add = (index: string, clause: string, isForEffect: boolean): number =>
    imports.push({ specifier: strings[Number(index)] ?? "", clause, isForEffect });

  const code = mask(text, !/\.[cm]?ts$/.test(path), strings)
    .replace(DECLARATION, (_, clause: string, from: string, alone?: string) => {
      if (alone !== undefined) add(alone, "", true);
      else if (!TYPES_ONLY.test(clause)) add(from, clause.trim(), false);
      return ";";
    })
    .replace(CALL, (call, isType: string | undefined, index: string, at: number, all: string) => {
      const isClosed = call.endsWith(")");
      const isStatement = /(?:^|[;{}\n])\s*(?:await\s+)?$/.test(all.slice(Math.max(0, at - 100), at));
      if (!isType) add(index, "", isStatement && all[at + call.length] !== ".");
      return isClosed ? " require.module" : " require.module(";
    });
  return { code, imports };
}

/** The local names that an import binds to values. */
export function namesOf({ clause }: Import): string[] {
  return clause
    .split(/[{},]/)
    .map((part) => part.trim().split(/\s+/))
    .filter((words) => words[0] !== "type" || words.length === 1)
    .map((words) => words.at(-1)!)
    .filter(Boolean);
}

/** A set of names, written as text. */
export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
