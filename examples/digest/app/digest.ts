/** An article as the news service lists it. */
export interface Listing {
  readonly url: string;
  readonly title: string;
  readonly publisher: string;
}

/** An event, with the articles that were chosen for it, best first. */
export interface NewsEvent {
  readonly id: string;
  readonly title: string;
  readonly articles: readonly Listing[];
}

/** An article that could be read. */
export interface Page extends Listing {
  readonly text: string;
}

/** What the model made of an event's pages. */
export interface Summary {
  readonly headline: string;
  readonly overview: string;
  readonly articles: readonly { readonly url: string; readonly summary: string }[];
}

/** What is stored, reported and mailed. A summary is null where the article could not be read. */
export interface Digest {
  readonly eventId: string;
  /** A placeholder is made when no article could be read. A later run may replace it. */
  readonly status: "placeholder" | "ready";
  readonly headline: string;
  readonly overview: string | null;
  readonly createdAt: Date;
  readonly articles: readonly (Listing & { readonly summary: string | null })[];
}

/** An id goes into a URL and a file name, so it holds nothing that means something in either. */
export const EVENT_ID = /^[a-z0-9][a-z0-9-]{0,63}$/;

/** Every chosen article keeps its place, with or without a summary. */
export function assemble(event: NewsEvent, summary: Summary | null, createdAt: Date): Digest {
  return {
    eventId: event.id,
    status: summary ? "ready" : "placeholder",
    headline: summary?.headline ?? event.title,
    overview: summary?.overview ?? null,
    createdAt,
    articles: event.articles.map((article) => ({
      ...article,
      summary: summary?.articles.find(({ url }) => url === article.url)?.summary ?? null,
    })),
  };
}
