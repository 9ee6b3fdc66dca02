import { integer, pgTable, text } from "drizzle-orm/pg-core";
import Stripe from "stripe";
import { z } from "zod";
import { orders, stripe } from "./shop-clients.ts";

export const receipts = pgTable("receipts", { id: text().primaryKey(), cents: integer() });
const request = z.object({ id: z.string() });

/** Charges for an order. */
export async function pay(body: unknown): Promise<string> {
  const order = await orders.find(request.parse(body).id);
  try {
    return (await stripe.paymentIntents.create({ amount: order!.cents, currency: "eur" })).id;
  } catch (error) {
    if (error instanceof Stripe.errors.StripeCardError) return "declined";
    throw error;
  }
}
