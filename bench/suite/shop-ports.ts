import { expect, test } from "stillport/vitest";
import { pay } from "./shop-app.ts";
import { orders, stripe } from "./shop-clients.ts";

test.for([1, 2, 3, 4, 5, 6, 7, 8])("order %i", async (cents, { journal }) => {
  journal.on(orders.find).resolves({ id: "a", cents });
  journal.on(stripe.paymentIntents.create).resolves({ id: "pi" } as never);

  expect(await pay({ id: "a" })).toBe("pi");
  expect(stripe.paymentIntents.create).toHaveBeenCalledWith({ amount: cents, currency: "eur" });
});
