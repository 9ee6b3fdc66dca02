import type { Shape } from "./shapes.js";

/** How to get back the members as they were before `version`. */
interface Undo {
  readonly version: number;
  /** The stretch that changed: where it starts, and its length before and after. */
  readonly start: number;
  readonly oldLength: number;
  readonly newLength: number;
  /** The places in it that held something else, each followed by what it held. */
  readonly patches: readonly unknown[];
}

const NONE: readonly unknown[] = [];

/** The members of one object, now and at each earlier version. Only differences are stored. */
export class Versioned {
  readonly shape: Shape;
  readonly prototype: object | null;
  /** The latest members. One that is itself copied is a `Versioned`. */
  members: readonly unknown[] = NONE;
  /** The object itself, if a copy may need it. Otherwise it is free to be collected. */
  original: object | undefined;
  /** The latest version that reached it. */
  seenAt = 0;
  #undos: Undo[] | undefined;

  constructor(shape: Shape, prototype: object | null) {
    this.shape = shape;
    this.prototype = prototype;
  }

  /** Takes `members` as those of `version`. */
  update(members: readonly unknown[], version: number): void {
    const old = this.members;
    if (old === NONE) return void (this.members = members);
    const shorter = Math.min(old.length, members.length);
    let start = 0;
    while (start < shorter && Object.is(old[start], members[start])) start++;
    if (start === old.length && start === members.length) return;
    let tail = 0;
    while (start + tail < shorter && Object.is(old.at(-1 - tail), members.at(-1 - tail))) tail++;
    const [oldLength, newLength] = [old.length - tail - start, members.length - tail - start];
    const patches: unknown[] = [];
    for (let at = start; at < start + oldLength; at++)
      if (at >= start + newLength || !Object.is(old[at], members[at])) patches.push(at, old[at]);
    (this.#undos ??= []).push({ version, start, oldLength, newLength, patches });
    this.members = members;
  }

  hasChangedSince(version: number): boolean {
    return (this.#undos?.at(-1)?.version ?? 0) > version;
  }

  membersAt(version: number): readonly unknown[] {
    if (!this.hasChangedSince(version)) return this.members;
    const members = [...this.members];
    for (const { start, oldLength, newLength, patches } of this.#undos!.filter(
      (undo) => undo.version > version,
    ).reverse()) {
      const tail = oldLength === newLength ? NONE : members.splice(start + newLength);
      if (oldLength !== newLength) members.length = start + oldLength;
      for (const member of tail) members.push(member);
      for (let at = 0; at < patches.length; at += 2) members[patches[at] as number] = patches[at + 1];
    }
    return members;
  }
}
