import { and, eq, type SQL, sql } from "drizzle-orm";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import type { Digest } from "../app/digest.js";
import { fromRows, toArticleRows, toHeaderRow } from "./rows.js";
import { articles, deliveries, digests, subscriptions } from "./schema.js";
import type { Claim, DigestStore } from "./store.js";

/** Drizzle over any Postgres driver, or one of its transactions. */
export type Database = PgDatabase<PgQueryResultHKT>;

/** One query, so that the header and the articles are of the same moment. */
async function find(db: Database, eventId: string): Promise<Digest | null> {
  const rows = await db
    .select({ header: digests, article: articles })
    .from(digests)
    .leftJoin(articles, eq(articles.eventId, digests.eventId))
    .where(eq(digests.eventId, eventId));
  const articleRows = rows.flatMap(({ article }) => article ?? []);
  return rows[0] ? fromRows(rows[0].header, articleRows) : null;
}

async function save(tx: Database, digest: Digest): Promise<Digest> {
  const header = toHeaderRow(digest);
  // This locks the header, so two runs that save at once take turns.
  const written = await tx
    .insert(digests)
    .values(header)
    .onConflictDoUpdate({
      target: digests.eventId,
      set: header,
      setWhere: sql`${digests.status} = 'placeholder' and excluded.status = 'ready'`,
    })
    .returning({ eventId: digests.eventId });
  if (written.length > 0) {
    await tx.delete(articles).where(eq(articles.eventId, digest.eventId));
    if (digest.articles.length > 0) await tx.insert(articles).values(toArticleRows(digest));
  }
  return (await find(tx, digest.eventId))!;
}

const heldBy = ({ eventId, address, token }: Claim): SQL | undefined =>
  and(eq(deliveries.eventId, eventId), eq(deliveries.address, address), eq(deliveries.token, token));

export function createDrizzleStore(db: Database): DigestStore {
  return {
    find: (eventId) => find(db, eventId),
    save: (digest) => db.transaction((tx) => save(tx, digest)),
    async subscribe(eventId, address) {
      await db.insert(subscriptions).values({ eventId, address }).onConflictDoNothing();
    },
    async subscribers(eventId) {
      const rows = await db.select().from(subscriptions).where(eq(subscriptions.eventId, eventId));
      return rows.map(({ address }) => address);
    },
    async claim(claim) {
      // The update changes nothing. It makes one statement give the holder's row, whoever that is.
      const [holder] = await db
        .insert(deliveries)
        .values({ ...claim, state: "unconfirmed" })
        .onConflictDoUpdate({
          target: [deliveries.eventId, deliveries.address],
          set: { address: claim.address },
        })
        .returning();
      return holder!.token === claim.token ? "claimed" : holder!.state;
    },
    async confirm(claim) {
      await db.update(deliveries).set({ state: "sent" }).where(heldBy(claim));
    },
    async release(claim) {
      await db.delete(deliveries).where(heldBy(claim));
    },
  };
}
