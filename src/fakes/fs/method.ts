import { type Effect, Method, type Port, type Timing, valueOf } from "../../engine/index.js";
import { callbackRefusal, hasCallback } from "../../port-logic/fs.js";

/** These read into, or write from, the caller's own buffers. */
const MOVES_BYTES = /^(?:read|write)v?(?:Sync)?$/;
/** These give no promise, though they have no `Sync` in their name. */
const AT_ONCE = new Set(["createReadStream", "createWriteStream", "glob", "watch"]);
const IN_BACKGROUND = { isBackground: true };

/** The journal keeps only the size of bytes that pass through a descriptor, so a stream costs it no memory. */
function sizeOnly(arg: unknown): unknown {
  if (typeof arg !== "object" || arg === null) return arg;
  if (ArrayBuffer.isView(arg)) return { byteLength: arg.byteLength };
  return Array.isArray(arg) ? arg.map(sizeOnly) : { ...arg };
}

/** A method of the fs fake. Its port has the trait `keepsArguments`, so it decides what its effect is given. */
export class FsMethod extends Method {
  readonly #effect: Effect;
  readonly #isSync: boolean;
  #movesBytes: boolean | undefined;

  constructor(port: Port, name: string, effect: Effect) {
    const isSync = name.includes("Sync");
    const timing: Timing = isSync || AT_ONCE.has(name) ? "direct" : "deferred";
    super(port, name, effect, timing);
    this.#effect = effect;
    this.#isSync = isSync;
  }

  /** `isBackground` is for what a stream does by itself, which no `await` can be missing from. */
  override invoke(args: unknown[], isBackground = false): unknown {
    if (!this.#isSync && this.name !== "watch" && hasCallback(args)) {
      throw this.port.engine.problems.report("unsupported", callbackRefusal(this.name));
    }
    const details = isBackground ? IN_BACKGROUND : undefined;
    if (typeof args[0] === "number" && (this.#movesBytes ??= MOVES_BYTES.test(this.name))) {
      return this.call(args, args.map(sizeOnly), this.#effect, details);
    }
    const kept = this.keep(args);
    return this.call(this.#isSync ? args : valueOf(kept), kept, this.#effect, details);
  }
}
