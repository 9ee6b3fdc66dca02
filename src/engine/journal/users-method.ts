import type { CallDetails, Entry } from "../pipeline/call.js";
import { type Effect, Method } from "../pipeline/method.js";
import type { Gate } from "../pipeline/port.js";
import { type Fn, isEagerPromise, isHandle, isInstance, isObject, isThenable } from "../values/objects.js";
import type { Snapshot } from "../values/snapshot.js";
import { Builder } from "./builder.js";
import { Fragment } from "./border.js";
import type { Recording } from "./recording.js";
import { ScriptedPromise } from "./scripted-promise.js";

/** Every function that is found at one path of a user's port. It holds their calls and their scripts. */
export class UsersMethod extends Method {
  readonly recording: Recording;
  #hasEffect = false;

  constructor(recording: Recording, path: string) {
    super(recording.port, path, () => undefined, "direct");
    this.recording = recording;
  }

  override get hasEffect(): boolean {
    return this.#hasEffect;
  }

  /** Notes that a real function has been found at its path. */
  markFound(): void {
    this.#hasEffect = true;
  }

  /** Makes a call. `effect` is the real function, and `details` say how it was called. */
  start(args: unknown[], effect: Effect, details?: CallDetails): unknown {
    const kept = this.keep(args);
    const followed: Effect = (given, call) => {
      const result = effect(given, call);
      // A scripted promise follows the result itself.
      return call.isAsync || details?.isNew ? result : this.following(result, kept, call);
    };
    return this.call(this.withoutFragments(args), kept, followed, details);
  }

  /** What the caller gets for `result`: itself, or if it has yet to run, a builder that records it then. */
  following(result: unknown, args: Snapshot<unknown[]>, call: Entry): unknown {
    if (!isObject(result) || isEagerPromise(result) || this.recording.border.isKnown(result)) return result;
    const isLazy = isThenable(result) || (this.recording.isReal && isInstance(result) && !isHandle(result));
    return isLazy ? new Builder(this, result, args, call).proxy : result;
  }

  /** A scripted call that is handed to its own method is a fragment, as the inner one is in sql`… ${sql`…`}`. */
  withoutFragments(args: unknown[]): unknown[] {
    if (!this.scripts) return args;
    const isFragment = (arg: unknown): arg is ScriptedPromise =>
      arg instanceof ScriptedPromise && ScriptedPromise.callOf(arg).owner === this;
    // Each puts its script back at the front of the list, so the latest goes first.
    for (const fragment of args.flat().filter(isFragment).reverse()) ScriptedPromise.dissolve(fragment);
    const build = (part: unknown): unknown => (isFragment(part) ? ScriptedPromise.build(part) : part);
    return args.map((arg) =>
      [arg].flat().some(isFragment)
        ? new Fragment(() => (Array.isArray(arg) ? arg.map(build) : build(arg)))
        : arg,
    );
  }

  protected override answerLater(
    call: Entry,
    args: unknown[],
    gates: Gate[],
    effect: Effect,
  ): Promise<unknown> {
    const { recording } = this;
    const follow = (result: unknown, name: string, given: unknown[]): unknown =>
      recording.apply(this, Reflect.get(result as object, name) as Fn, result, this.withoutFragments(given));
    return new ScriptedPromise({ call, gates, follow, effect: () => effect(args, call) }, (promise) =>
      super.answerLater(call, args, gates, () => ScriptedPromise.run(promise)),
    );
  }

  protected override present(value: unknown): unknown {
    return this.recording.answer(value);
  }
}
