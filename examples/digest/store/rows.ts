import type { Digest } from "../app/digest.js";
import type { articles, digests } from "./schema.js";

type HeaderRow = typeof digests.$inferSelect;
type ArticleRow = typeof articles.$inferSelect;

export function toHeaderRow({ eventId, status, headline, overview, createdAt }: Digest): HeaderRow {
  return { eventId, status, headline, overview, createdAt };
}

export function toArticleRows(digest: Digest): ArticleRow[] {
  return digest.articles.map(({ url, title, publisher, summary }, index) => ({
    eventId: digest.eventId,
    rank: index + 1,
    url,
    title,
    publisher,
    summary,
  }));
}

export function fromRows(header: HeaderRow, rows: readonly ArticleRow[]): Digest {
  return {
    ...header,
    articles: rows
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ url, title, publisher, summary }) => ({ url, title, publisher, summary })),
  };
}
