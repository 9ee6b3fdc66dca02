import type { FakeClock } from "stillport/fakes";

/** How often each race is run. For a long look, set `RACES=200`. */
export const RACES: number = Number(process.env.RACES ?? 5);

/** Races `work` against a virtual timeout of five seconds and gives the winners. */
export async function winners(clock: FakeClock, work: () => PromiseLike<unknown>): Promise<string[]> {
  const seen = new Set<string>();
  for (let race = 0; race < RACES; race++) {
    const over = new AbortController();
    const timeout = (): Promise<string> => clock.sleep(5000, over).then(() => "timeout", String);
    seen.add(await clock.run(() => Promise.race([work().then(() => "work"), timeout()])));
    over.abort();
  }
  return [...seen];
}
