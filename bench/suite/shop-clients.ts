import { eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { definePort } from "stillport/context";
import Stripe from "stripe";
import { z } from "zod";

const env = z.object({ STRIPE_KEY: z.string(), DATABASE_URL: z.string() }).parse(process.env);
const table = pgTable("orders", { id: text().primaryKey(), cents: integer().notNull() });
const db = drizzle(env.DATABASE_URL);

export const stripe = definePort("stripe", new Stripe(env.STRIPE_KEY));
export const orders = definePort("orders", {
  find: async (id: string) => (await db.select().from(table).where(eq(table.id, id)))[0],
});
