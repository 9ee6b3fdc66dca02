/**
 * Naming `Headers`, `Request` or `Response` loads Node's fetch, which takes longer than a small file's tests.
 * So headers that those classes would keep just as they are do without them.
 */

/** The part of `Headers` that the fake reads and writes. Names are given in lower case. */
export type HeaderList = Pick<Headers, "get" | "has"> &
  Iterable<[string, string]> & { set(name: string, value: string): void };

class PlainHeaders extends Map<string, string> {
  override get(name: string): never {
    return (super.get(name) ?? null) as never;
  }
}

export const isPlain = (value: unknown): value is Record<string, unknown> =>
  Object.getPrototypeOf(value ?? 0) === Object.prototype;

/** Undefined if there is anything for `Headers` to refuse, trim, join or turn into text. */
export function plainHeaders(given: unknown = {}): (HeaderList & Map<string, string>) | undefined {
  if (!isPlain(given)) return undefined;
  const headers = new PlainHeaders();
  for (const key of Reflect.ownKeys(given)) {
    const [name, value] = [String(key).toLowerCase(), given[key as string]];
    const fits =
      /^[a-z][a-z\d-]*$/i.test(String(key)) &&
      typeof value === "string" &&
      /^[!-~](?:[ -~]*[!-~])?$/.test(value);
    if (!fits || headers.has(name)) return undefined;
    headers.set(name, value);
  }
  return headers;
}

/** These headers as the platform's. */
export const toHeaders = (list: HeaderList): Headers => new Headers([...list]);
