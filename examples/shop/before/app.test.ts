import Stripe from "stripe";
import { beforeEach, expect, test, vi } from "vitest";
import { app } from "./app.js";

const { env, db, create } = vi.hoisted(() => ({
  env: { CHECKOUT_OPEN: true },
  db: { findOrder: vi.fn(), markPaid: vi.fn() },
  create: vi.fn(),
}));
vi.mock("./env.js", () => ({ env }));
vi.mock("./db.js", () => ({ db }));
vi.mock("./stripe.js", () => ({ stripe: { paymentIntents: { create } } }));

beforeEach(() => {
  vi.resetAllMocks();
  env.CHECKOUT_OPEN = true;
});

const order = { id: "7", cents: 900, payment: null };
const pay = async () => app.request("/orders/7/pay", { method: "POST" });

test("charges an order, and marks it paid", async () => {
  db.findOrder.mockResolvedValue(order);
  create.mockResolvedValue({ id: "pi_1" });
  expect(await (await pay()).json()).toEqual({ payment: "pi_1" });
  expect(create).toHaveBeenCalledWith({ amount: 900, currency: "eur" }, { idempotencyKey: "order-7" });
  expect(db.markPaid).toHaveBeenCalledWith("7", "pi_1");
});

test("leaves a declined order unpaid", async () => {
  db.findOrder.mockResolvedValue(order);
  create.mockRejectedValue(new Stripe.errors.StripeCardError({ message: "Declined" }));
  expect((await pay()).status).toBe(402);
  expect(db.markPaid).not.toHaveBeenCalled();
});

test("does not know an order that is not there", async () => {
  db.findOrder.mockResolvedValue(undefined);
  expect((await pay()).status).toBe(404);
});

test("takes nothing while checkout is closed", async () => {
  env.CHECKOUT_OPEN = false;
  expect((await pay()).status).toBe(503);
});
