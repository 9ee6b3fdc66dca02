import { Hono } from "hono";
import Stripe from "stripe";
import { db } from "./db.js";
import { env } from "./env.js";
import { stripe } from "./stripe.js";

export const app = new Hono().post("/orders/:id/pay", async (c) => {
  if (!env.CHECKOUT_OPEN) return c.json({ error: "closed" }, 503);
  const order = await db.findOrder(c.req.param("id"));
  if (!order) return c.json({ error: "no such order" }, 404);
  try {
    const { id } = await stripe.paymentIntents.create(
      { amount: order.cents, currency: "eur" },
      { idempotencyKey: `order-${order.id}` },
    );
    await db.markPaid(order.id, id);
    return c.json({ payment: id });
  } catch (error) {
    if (error instanceof Stripe.errors.StripeCardError) return c.json({ error: "declined" }, 402);
    throw error;
  }
});
