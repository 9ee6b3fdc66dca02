import type { OpenHooks } from "../open-hooks.js";
import { errors } from "./internals.js";
import type { HookRecord } from "./records.js";

/** The hooks of one World. A token belongs to one hook at a time. */
export class Hooks {
  readonly #byId = new Map<string, HookRecord>();
  readonly #byToken = new Map<string, HookRecord>();
  /** Hooks whose run has ended, and that keep their token for a while. */
  readonly #retained = new WeakSet<HookRecord>();
  readonly #open: OpenHooks;

  constructor(open: OpenHooks) {
    this.#open = open;
  }

  all(): HookRecord[] {
    return [...this.#byId.values()].filter((hook) => this.#ifHeld(hook));
  }

  ownerOf(token: string): HookRecord | undefined {
    return this.#ifHeld(this.#byToken.get(token));
  }

  get(hookId: string): HookRecord {
    return found(this.#ifHeld(this.#byId.get(hookId)), hookId);
  }

  getByToken(token: string): HookRecord {
    return found(this.ownerOf(token), token);
  }

  add(hook: HookRecord): void {
    this.#byId.set(hook.hookId, hook);
    this.#byToken.set(hook.token, hook);
    if (!hook.isSystem) this.#open.open(hook);
  }

  remove(hook: HookRecord): void {
    if (!this.#byId.delete(hook.hookId)) return;
    this.#byToken.delete(hook.token);
    this.#open.close(hook.token);
  }

  /** Its run has ended. */
  end(hook: HookRecord): void {
    if (!this.#byId.has(hook.hookId)) return;
    this.#open.close(hook.token);
    this.#retained.add(hook);
  }

  #ifHeld(hook: HookRecord | undefined): HookRecord | undefined {
    if (!hook || !this.#retained.has(hook) || Number(hook.tokenRetentionUntil) > Date.now()) return hook;
    this.remove(hook);
    return undefined;
  }
}

function found(hook: HookRecord | undefined, name: string): HookRecord {
  if (!hook) throw new errors.HookNotFoundError(name);
  return hook;
}
