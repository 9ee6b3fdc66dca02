/** Marks a recorded object or fake; the value is its `Port`. Shared between copies of the package. */
export const PORT: unique symbol = Symbol.for("stillport.port");

/** Marks a recorded function; the value is its `Method`. */
export const METHOD: unique symbol = Symbol.for("stillport.method");

/** Marks a fake that has a working directory; the value reads it without a journaled call. */
export const CWD: unique symbol = Symbol.for("stillport.cwd");

/** Marks a journal; the value is its `Engine`. */
export const ENGINE: unique symbol = Symbol.for("stillport.engine");
