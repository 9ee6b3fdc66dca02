import { CallbackTimer } from "../fakes/clock/callback-timer.js";
import { type Host, perHost } from "./route.js";

/** After so many yields, one after another at one instant, the code is polling for something that needs time to pass. */
const FREE_YIELDS = 10_000;

/** A run of yields, each made after the one before it had fired. `at` is the elapsed time of the last. */
const streakOf = perHost(() => ({ length: 0, at: 0, hasFired: false }));

/**
 * `setTimeout(fn, 0)`. It fires on a later turn, with nobody moving time, and takes no virtual time.
 * So does the first tick of `setInterval(fn, 0)`, which RxJS uses in its place. The ticks after it take 1 ms each.
 */
export class Yield extends CallbackTimer {
  /** Stands for the turn that it waits for, since a turn cannot be given back. */
  #ticket: object | undefined;
  readonly #repeats: boolean;
  #hasFired = false;

  constructor(host: Host, callback: unknown, args: unknown[], repeats: boolean) {
    super(host, repeats ? "clock.setInterval" : "setTimeout", callback, 1, args);
    this.#repeats = repeats;
  }

  protected override wait(fire: () => void): void {
    if (this.#repeats && this.#hasFired) return super.wait(fire);
    const { time } = this.engine;
    const streak = streakOf(this.engine as Host);
    if (streak.at !== time.elapsed) streak.length = 0;
    if (streak.hasFired) streak.length++;
    streak.hasFired = false;
    const end = (): void => {
      streak.at = time.elapsed;
      streak.hasFired = this.#hasFired = true;
      if (!this.engine.isHalted) fire();
    };
    // From here on each takes a millisecond, as in Node.
    if (streak.length > FREE_YIELDS && time.isDriven) return super.wait(end);
    const ticket = (this.#ticket = {});
    void time.turns.next().then(() => this.#ticket === ticket && end());
  }

  protected override cancel(): void {
    this.#ticket = undefined;
    super.cancel();
  }
}
