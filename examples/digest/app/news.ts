import { compile } from "html-to-text";
import { clock, http } from "stillport/context";
import { FatalError } from "workflow";
import { z } from "zod";
import { services } from "../config.js";
import type { Listing, NewsEvent, Page } from "./digest.js";
import { describe, tryLater } from "./failures.js";
import { line, oneLine } from "./text.js";

const TIMEOUT_MS = 15_000;
const MOST_BYTES = 5_000_000;
const MOST_ARTICLES = 5;
const MOST_CHARACTERS = 8000;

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

async function download(url: string): Promise<string> {
  const response = await http.fetch(url, { signal: clock.timeout(TIMEOUT_MS) }).catch((error: unknown) => {
    throw tryLater(`${url} could not be reached: ${describe(error)}`);
  });
  if (!response.ok) {
    await response.body?.cancel();
    const { status, headers } = response;
    const message = `${url} answered ${status}`;
    if (status < 500 && status !== 408 && status !== 429) throw new FatalError(message);
    throw tryLater(message, headers.get("retry-after") ?? undefined);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new FatalError(`${url} is larger than ${MOST_BYTES} bytes`);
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
export async function fetchEvent(id: string): Promise<NewsEvent> {
  "use step";
  const url = `${services().DIGEST_NEWS_URL}/events/${id}`;
  const { data, error } = eventSchema.safeParse(JSON.parse(await download(url)));
  if (error) throw new FatalError(`${url} is not an event: ${oneLine(z.prettifyError(error))}`);
  return { id, title: data.title, articles: chooseBest(data.articles.filter((each) => each !== null)) };
}

/** Reads the start of an article: the text of its `<article>`, or else of the whole page. */
export async function scrape(listing: Listing): Promise<Page> {
  "use step";
  const text = oneLine(toText(await download(listing.url)));
  if (!text) throw new FatalError(`${listing.url} has no text`);
  return { ...listing, text: text.slice(0, MOST_CHARACTERS) };
}
