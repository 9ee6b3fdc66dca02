import { clock } from "stillport/context";
import { store } from "../store/store.js";
import { summarise } from "./agent.js";
import { assemble, type Digest, EVENT_ID, type NewsEvent, type Summary } from "./digest.js";
import { type Delivery, mail } from "./mail.js";
import { fetchEvent, scrape } from "./news.js";
import { saveReport } from "./report.js";

/** Each of these may have cost a subscriber their mail, so a server that keeps doing it stops the run. */
const MOST_UNANSWERED = 3;

/** How many subscribers met each fate. */
export type Tally = Partial<Record<Delivery, number>>;

export type RunResult =
  | { readonly status: "placeholder" }
  | { readonly status: "ready"; readonly report: string; readonly mail: Tally };

/** Makes an event's digest and sends it out. It is safe to run again: it does only what is left to do. */
export async function digestWorkflow(eventId: string): Promise<RunResult> {
  "use workflow";
  if (!EVENT_ID.test(eventId)) throw new Error(`An event's id must match ${EVENT_ID}.`);
  const stored = await load(eventId);
  const digest = stored?.status === "ready" ? stored : await compose(eventId);
  if (digest.status === "placeholder") return { status: "placeholder" };
  return { status: "ready", report: await saveReport(digest), mail: await mailAll(digest) };
}

async function compose(eventId: string): Promise<Digest> {
  const event = await fetchEvent(eventId);
  const scrapes = await Promise.allSettled(event.articles.map((listing) => scrape(listing)));
  const pages = scrapes.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  return save(event, pages.length > 0 ? await summarise(event.title, pages) : null);
}

async function mailAll(digest: Digest): Promise<Tally> {
  const tally: Tally = {};
  for (const address of await subscribers(digest.eventId)) {
    if (tally["no-answer"] === MOST_UNANSWERED) {
      throw new Error(`The mail server left ${MOST_UNANSWERED} mails unanswered. Mend it, and run again.`);
    }
    const delivery = await mail(digest, address);
    tally[delivery] = (tally[delivery] ?? 0) + 1;
  }
  return tally;
}

async function load(eventId: string): Promise<Digest | null> {
  "use step";
  return store.find(eventId);
}

async function save(event: NewsEvent, summary: Summary | null): Promise<Digest> {
  "use step";
  return store.save(assemble(event, summary, new Date(clock.now())));
}

async function subscribers(eventId: string): Promise<string[]> {
  "use step";
  return store.subscribers(eventId);
}
