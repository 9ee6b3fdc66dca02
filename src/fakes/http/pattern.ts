import { inspect } from "node:util";
import { MASK } from "../../engine/index.js";

export type Params = Record<string, string>;

/** A compiled pattern. */
export interface Pattern {
  /** The pattern in its normal form. */
  readonly text: string;
  /** One of the `bucketsOf` every URL that it matches. */
  readonly bucket: string;
  match(url: URL): Params | undefined;
}

/** Whether `text` matches. If so, what was captured is added to `found`, a `*` with an empty name. */
type Glob = (text: string, found: [name: string, value: string][]) => boolean;

/** A colon starts a name only after a separator, so that `/models/x:predict` is plain text. */
const PARAM = /(?<=^|[/.-]):([A-Za-z_]\w*)/;
const ORIGIN = /^(?:https?|\*):\/\/[^/?#]+/i;

/** Parts a bucket's folder from its last segment. */
export const ENDING = "#";
const endingOf = (path: string): string => `${ENDING}/${path.slice(path.lastIndexOf("/") + 1)}`;

const VARIABLE = new RegExp(`\\*|${PARAM.source}`);
const firstVariable = (source: string): number => source.search(VARIABLE);

/** Decodes all but `%2F` and `%25`, so that equal paths are spelt alike and keep their segments. */
function plain(path: string): string {
  if (!path.includes("%")) return path;
  return path.replace(/(?:%(?!2f|25)[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
}

const fullyDecoded = (value: string): string => value.replace(/%2f|%25/gi, decodeURIComponent);

/** The parts between `*`s are found in turn and never tried again, so many `*`s cost no more than one. */
function glob(source: string, flags: string): Glob {
  if (firstVariable(source) < 0) {
    const literal = plain(source);
    return (text) => text === literal;
  }
  const parts = source.split("*").map((part, at, { length }) => {
    const pieces = part.split(PARAM);
    const expression = pieces
      .map((piece, index) => (index % 2 ? "([^/]+?)" : plain(piece).replace(/[^\w/]/g, "\\$&")))
      .join("");
    return {
      names: pieces.filter((_piece, index) => index % 2),
      regExp: new RegExp(`${expression}${at === length - 1 ? "$" : ""}`, `${flags}${at === 0 ? "y" : "g"}`),
    };
  });
  return (text, found) => {
    let end = 0;
    return parts.every(({ names, regExp }, at) => {
      regExp.lastIndex = end;
      const match = regExp.exec(text);
      if (!match) return false;
      if (at > 0) found.push(["", text.slice(end, match.index)]);
      names.forEach((name, index) => found.push([name, match[index + 1]!]));
      end = regExp.lastIndex;
      return true;
    });
  };
}

function fromRegExp(given: RegExp): Pattern {
  const regExp = new RegExp(given, given.flags.replace(/[gy]/g, ""));
  return {
    text: String(regExp),
    bucket: "",
    match(url) {
      const match = regExp.exec(url.href);
      if (!match) return undefined;
      const captured = Object.entries({ ...match.slice(1), ...match.groups } as object);
      return Object.fromEntries(
        captured.flatMap(([name, value]) =>
          value === undefined ? [] : [[name, fullyDecoded(plain(value))]],
        ),
      );
    },
  };
}

function normalOrigin(origin: string): string | undefined {
  if (origin.includes("@")) return undefined;
  if (origin === "" || firstVariable(origin) >= 0) return origin;
  return URL.canParse(origin) ? new URL(origin).origin : undefined;
}

/** Each parameter must be there. Its value may be `*` or `:name`. */
function matchQuery(wanted: [string, string][], given: URLSearchParams, params: Params): boolean {
  return wanted.every(([key, value]) => {
    const isNamed = /^:[A-Za-z_]\w*$/.test(value);
    if (!isNamed && value !== "*") return given.getAll(key).includes(value);
    if (isNamed) params[value.slice(1)] = given.get(key)!;
    return given.has(key);
  });
}

/** Throws a TypeError for a pattern that no request could match. */
export function compilePattern(given: unknown): Pattern {
  if (given instanceof RegExp) return fromRegExp(given);
  const source = typeof given === "string" || given instanceof URL ? String(given) : "";
  const rawOrigin = ORIGIN.exec(source)?.[0] ?? "";
  const origin = normalOrigin(rawOrigin);
  if (origin === undefined || (origin === "" && !/^[/*]/.test(source))) {
    throw new TypeError(
      `${inspect(given).replace(/\/\/.*@/, `//${MASK}@`)} is not a pattern. Give an http or https URL without credentials, such as "https://api.test/users/:id", a path, such as "/users/*", or a RegExp.`,
    );
  }
  const rest = source.slice(rawOrigin.length) || (origin.endsWith("*") ? "/*" : "");
  const isOpen = rest.startsWith("*");
  const { pathname, search, searchParams } = new URL(`http://host${isOpen ? "/" : ""}${rest}`);
  const path = pathname.slice(isOpen ? 1 : 0);
  const [matchOrigin, matchPath] = [origin && glob(origin, "i"), glob(path, "")];
  const query = [...searchParams];
  const variable = firstVariable(path);
  const fixed = variable < 0 ? path : path.slice(0, path.lastIndexOf("/", variable) + 1);
  const ending = variable >= 0 && firstVariable(endingOf(path)) < 0 ? endingOf(plain(path)) : "";
  return {
    text: `${origin}${path}${search}`,
    bucket: `${firstVariable(origin) < 0 ? origin : ""}${plain(fixed)}${ending}`,
    match(url) {
      const found: [string, string][] = [];
      if ((matchOrigin && !matchOrigin(url.origin, found)) || !matchPath(plain(url.pathname), found)) return;
      const params: Params = {};
      let stars = 0;
      for (const [name, value] of found) params[name || stars++] = fullyDecoded(value);
      return query.length === 0 || matchQuery(query, url.searchParams, params) ? params : undefined;
    },
  };
}

/** The pattern for every URL of an origin. */
export function originPattern(given: unknown): Pattern {
  const origin = String(given).replace(/\/$/, "");
  if (ORIGIN.exec(origin)?.[0] === origin) return compilePattern(`${origin}/*`);
  throw new TypeError(
    `${inspect(String(given))} is not an origin. Give a scheme and a host, such as "https://api.test". For part of an origin, use http.all.`,
  );
}

/**
 * Where the patterns that could match a URL are kept: under its path or a folder of it, with or without
 * its origin, and for a pattern such as `/users/:id/posts`, with its last segment too.
 */
export function bucketsOf(url: URL, longest: number, withEndings: boolean): string[] {
  const { origin } = url;
  const path = plain(url.pathname);
  const buckets = ["", path, origin + path];
  for (let at = 0; at >= 0 && at < longest; at = path.indexOf("/", at + 1)) {
    const folder = path.slice(0, at + 1);
    buckets.push(folder, origin + folder);
  }
  return withEndings ? [...buckets, ...buckets.map((bucket) => bucket + endingOf(path))] : buckets;
}
