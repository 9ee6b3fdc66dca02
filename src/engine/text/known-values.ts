/** Values of well-known libraries whose fields are machinery, and hide what they stand for. */

type Fields = ReadonlyMap<unknown, unknown>;

const DRIZZLE_NAME = Symbol.for("drizzle:Name");

/** What `value` stands for, if it is such a value. `show` prints a part of it, which goes by `name`. */
export function showKnown(
  value: object,
  className: string,
  fields: Fields,
  show: (part: unknown, name?: unknown) => string,
): string | undefined {
  // A command of the AWS SDK.
  if (fields.has("middlewareStack") && fields.has("input"))
    return `${className} ${show(fields.get("input"))}`;
  // A table, a column, an expression and its parts, in Drizzle.
  if (Object.hasOwn(value, DRIZZLE_NAME)) return String(Reflect.get(value, DRIZZLE_NAME));
  if (fields.has("table") && fields.has("columnType")) return String(fields.get("name"));
  if (fields.has("encoder") && fields.has("value"))
    return show(fields.get("value"), Reflect.get(Object(fields.get("encoder")), "name"));
  if (className === "StringChunk") return [fields.get("value")].flat().join("");
  const chunks = fields.get("queryChunks");
  return Array.isArray(chunks)
    ? chunks
        .slice(0, 100)
        .map((chunk) => show(chunk))
        .join("")
    : undefined;
}
