import { types } from "node:util";
import { hasBehaviour } from "../../scope/context-port.js";
import { methodOf } from "../pipeline/port.js";
import { memberName } from "./forwarding.js";
import type { Recording } from "./recording.js";
import { MissingMembers } from "./stub.js";

/** An object of a defined port for which a test has provided nothing. It keeps what is assigned to it. */
export class Unprovided {
  /** Its one method, by which it counts as a group of methods and not as data. */
  toString(): string {
    return "[object Object]";
  }
}

/**
 * The members of a defined port that a test has not provided. The real implementation tells what each is:
 * a method becomes a stub, and a constant stays. Where it cannot tell, they are those of any partial stub.
 */
export class UnprovidedMembers extends MissingMembers {
  readonly #recording: Recording;
  /** The real functions and groups that have been read, by path. */
  readonly #real = new Map<string, object>();
  readonly #groups = new Map<string, object>();
  /** What was provided is a whole client or class, so it lacks nothing that the real one cannot show. */
  isWhole = false;

  constructor(recording: Recording, real: object | undefined) {
    super(recording);
    this.#recording = recording;
    if (real) this.#real.set("", real);
  }

  override read(path: string, key: string): object | undefined {
    const owner = this.#realAt(path);
    // The fields of an instance are not on its class.
    if (!owner || (/(?:^|\.)prototype$/.test(path) && !(key in owner)))
      return this.isWhole ? undefined : super.read(path, key);
    const value: unknown = Reflect.get(owner, key);
    const name = memberName(path, key);
    const isGroup = key === "prototype" || (types.isProxy(value) && !Array.isArray(value));
    if (!hasBehaviour(value) && !(isGroup && value)) return value as object | undefined;
    this.#real.set(name, value as object);
    if (typeof value === "function") {
      const stub = this.at(name);
      // This marks it as a method, which may be read and never called.
      methodOf(stub);
      return stub;
    }
    if (!this.#groups.has(name)) this.#groups.set(name, this.#recording.standIn(name, new Unprovided()));
    return this.#groups.get(name);
  }

  override keysAt(path: string): string[] {
    return [...Object.keys(this.#realAt(path) ?? {}), ...super.keysAt(path)];
  }

  /** A group that was provided in part is reached without a `read`, so its real side is found from its owner's. */
  #realAt(path: string): object | undefined {
    if (this.#real.has(path) || path === "") return this.#real.get(path);
    const dot = path.lastIndexOf(".");
    const owner = this.#realAt(path.slice(0, Math.max(dot, 0)));
    const value: unknown = owner && Reflect.get(owner, path.slice(dot + 1));
    return Object(value) === value ? (value as object) : undefined;
  }
}
