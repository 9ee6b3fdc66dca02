// A project turns the bridge on once, in its config: plugins: [stillport({ bridge: true })]
import "stillport/bridge";
import { expect, test } from "stillport/vitest";
import { app } from "./app.js";
import { db } from "./db.js";
import { env } from "./env.js";

const PAYMENTS = "https://api.stripe.com/v1/payment_intents";
const order = { id: "7", cents: 900, payment: null };
const headers = expect.objectContaining({ "idempotency-key": "order-7" });
const pay = async () => app.request("/orders/7/pay", { method: "POST" });

test("charges an order, and marks it paid", async ({ journal, http }) => {
  journal.provide(db, { findOrder: async () => order, markPaid: async () => {} });
  http.post(PAYMENTS, { json: { id: "pi_1" } });
  expect(await (await pay()).json()).toEqual({ payment: "pi_1" });
  const form = { amount: "900", currency: "eur" };
  expect(http).toHaveRequested([{ method: "POST", url: PAYMENTS, headers, form }]);
  expect(db.markPaid).toHaveBeenCalledWith("7", "pi_1");
});

test("leaves a declined order unpaid", async ({ journal, http }) => {
  journal.on(db.findOrder).resolves(order);
  http.post(PAYMENTS, { status: 402, json: { error: { type: "card_error", message: "Declined" } } });
  expect((await pay()).status).toBe(402);
  expect(db.markPaid).not.toHaveBeenCalled();
});

test("does not know an order that is not there", async ({ journal }) => {
  journal.on(db.findOrder).resolves(undefined);
  expect((await pay()).status).toBe(404);
});

test("takes nothing while checkout is closed", async ({ journal }) => {
  journal.provide(env, { CHECKOUT_OPEN: false });
  expect((await pay()).status).toBe(503);
});

// With the SDK mocked, this could not be written.
test("outlasts an outage, with one idempotency key", async ({ journal, http, clock }) => {
  journal.provide(db, { findOrder: async () => order, markPaid: async () => {} });
  const outage = { status: 503, json: { error: { type: "api_error" } } };
  http.post(PAYMENTS, [outage, outage, { json: { id: "pi_1" } }]);
  expect((await clock.run(pay)).status).toBe(200);
  expect(http.requests).toMatchObject([{ headers }, { headers }, { headers }]);
  expect(clock.monotonic()).toBeGreaterThanOrEqual(1000);
});
