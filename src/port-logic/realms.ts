/** Whether this is a Uint8Array or a Buffer. `instanceof` misses those of another realm, as under jsdom. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

/** The name of the platform's class that made `value`, such as "Blob", in whichever realm or polyfill. */
export function tagOf(value: unknown): unknown {
  return (value as { [Symbol.toStringTag]?: unknown } | null | undefined)?.[Symbol.toStringTag];
}
