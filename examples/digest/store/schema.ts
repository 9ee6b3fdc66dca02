import { integer, pgEnum, pgTable, primaryKey, text, timestamp } from "drizzle-orm/pg-core";

export const digestStatus = pgEnum("digest_status", ["placeholder", "ready"]);
export const deliveryState = pgEnum("digest_delivery_state", ["unconfirmed", "sent"]);

export const digests = pgTable("digests", {
  eventId: text("event_id").primaryKey(),
  status: digestStatus().notNull(),
  headline: text().notNull(),
  overview: text(),
  createdAt: timestamp("created_at", { withTimezone: true }).notNull(),
});

export const articles = pgTable(
  "digest_articles",
  {
    eventId: text("event_id")
      .notNull()
      .references(() => digests.eventId, { onDelete: "cascade" }),
    rank: integer().notNull(),
    url: text().notNull(),
    title: text().notNull(),
    publisher: text().notNull(),
    summary: text(),
  },
  (table) => [primaryKey({ columns: [table.eventId, table.rank] })],
);

export const subscriptions = pgTable(
  "digest_subscriptions",
  { eventId: text("event_id").notNull(), address: text().notNull() },
  (table) => [primaryKey({ columns: [table.eventId, table.address] })],
);

export const deliveries = pgTable(
  "digest_deliveries",
  {
    eventId: text("event_id").notNull(),
    address: text().notNull(),
    token: text().notNull(),
    state: deliveryState().notNull(),
  },
  (table) => [primaryKey({ columns: [table.eventId, table.address] })],
);
