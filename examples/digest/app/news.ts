import { compile } from "html-to-text";
import type { Ports } from "stillport";
import { z } from "zod";
import type { Listing, NewsEvent, Page } from "./digest.js";
import { BusyError, PermanentError } from "./failures.js";
import { line, oneLine } from "./text.js";

const TIMEOUT_MS = 15_000;
const MOST_BYTES = 5_000_000;
const MOST_ARTICLES = 5;
const MOST_CHARACTERS = 8000;

type NewsPorts = Pick<Ports, "clock" | "http">;

const listingSchema = z.object({
  url: z.url({ protocol: /^https?$/, normalize: true }),
  title: line,
  publisher: line,
  score: z.number(),
});

// One bad listing does not spoil the event.
const eventSchema = z.object({ title: line, articles: z.array(listingSchema.nullable().catch(null)) });

const toText = compile({
  baseElements: { selectors: ["article"] },
  limits: { maxDepth: 100 },
  selectors: [
    ...["nav", "aside", "footer", "img", "title"].map((selector) => ({ selector, format: "skip" })),
    ...["a", "h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({
      selector,
      options: { ignoreHref: true, uppercase: false },
    })),
  ],
});

async function download({ clock, http }: NewsPorts, url: string): Promise<string> {
  const response = await http.fetch(url, { signal: clock.timeout(TIMEOUT_MS) });
  if (!response.ok) {
    await response.body?.cancel();
    const { status, headers } = response;
    const message = `${url} answered ${status}`;
    if (status < 500 && status !== 408 && status !== 429) throw new PermanentError(message);
    throw new BusyError(message, headers.get("retry-after") ?? undefined);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new PermanentError(`${url} is larger than ${MOST_BYTES} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The highest scores, with one article from each publisher and none twice. Ties keep their order. */
export function chooseBest(listings: readonly (Listing & { readonly score: number })[]): Listing[] {
  const best: Listing[] = [];
  for (const { url, title, publisher } of listings.toSorted((a, b) => b.score - a.score)) {
    if (best.length === MOST_ARTICLES) break;
    if (best.some((other) => other.publisher === publisher || other.url === url)) continue;
    best.push({ url, title, publisher });
  }
  return best;
}

/** Asks the news service about an event, and chooses its articles. */
export async function fetchEvent(ports: NewsPorts, newsUrl: string, id: string): Promise<NewsEvent> {
  const url = `${newsUrl}/events/${id}`;
  const { data, error } = eventSchema.safeParse(JSON.parse(await download(ports, url)));
  if (error) throw new PermanentError(`${url} is not an event: ${oneLine(z.prettifyError(error))}`);
  return { id, title: data.title, articles: chooseBest(data.articles.filter((each) => each !== null)) };
}

/** Reads the start of an article: the text of its `<article>`, or else of the whole page. */
export async function scrape(ports: NewsPorts, listing: Listing): Promise<Page> {
  const text = oneLine(toText(await download(ports, listing.url)));
  if (!text) throw new PermanentError(`${listing.url} has no text`);
  return { ...listing, text: text.slice(0, MOST_CHARACTERS) };
}
