// This runs in the Workflow sandbox and is replayed, so it touches no port and imports no Node module.
import { type Digest, EVENT_ID, type Listing, type NewsEvent, type Page, type Summary } from "./digest.js";
import type { Delivery } from "./mail.js";

/** Each of these may have cost a subscriber their mail, so a server that keeps doing it stops the run. */
const MOST_UNANSWERED = 3;

/** The work of a run. Any step may run more than once, and all that goes in or out is plain data. */
export interface Steps {
  load(eventId: string): Promise<Digest | null>;
  fetchEvent(eventId: string): Promise<NewsEvent>;
  scrape(listing: Listing): Promise<Page>;
  summarise(title: string, pages: readonly Page[]): Promise<Summary>;
  save(event: NewsEvent, summary: Summary | null): Promise<Digest>;
  report(digest: Digest): Promise<string>;
  subscribers(eventId: string): Promise<string[]>;
  mail(digest: Digest, address: string): Promise<Delivery>;
}

/** How many subscribers met each fate. */
export type Tally = Partial<Record<Delivery, number>>;

export type RunResult =
  | { readonly status: "placeholder" }
  | { readonly status: "ready"; readonly report: string; readonly mail: Tally };

async function compose(steps: Steps, eventId: string): Promise<Digest> {
  const event = await steps.fetchEvent(eventId);
  const scrapes = await Promise.allSettled(event.articles.map((listing) => steps.scrape(listing)));
  const pages = scrapes.flatMap((scrape) => (scrape.status === "fulfilled" ? [scrape.value] : []));
  return steps.save(event, pages.length > 0 ? await steps.summarise(event.title, pages) : null);
}

async function mailAll(steps: Steps, digest: Digest): Promise<Tally> {
  const tally: Tally = {};
  for (const address of await steps.subscribers(digest.eventId)) {
    if (tally["no-answer"] === MOST_UNANSWERED) {
      throw new Error(`The mail server left ${MOST_UNANSWERED} mails unanswered. Mend it, and run again.`);
    }
    const delivery = await steps.mail(digest, address);
    tally[delivery] = (tally[delivery] ?? 0) + 1;
  }
  return tally;
}

/** Makes an event's digest and sends it out. It is safe to run again: it does only what is left to do. */
export async function runDigest(steps: Steps, eventId: string): Promise<RunResult> {
  if (!EVENT_ID.test(eventId)) throw new Error(`An event's id must match ${EVENT_ID}.`);
  const stored = await steps.load(eventId);
  const digest = stored?.status === "ready" ? stored : await compose(steps, eventId);
  if (digest.status === "placeholder") return { status: "placeholder" };
  return { status: "ready", report: await steps.report(digest), mail: await mailAll(steps, digest) };
}
