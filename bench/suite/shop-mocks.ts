import { beforeEach, expect, test, vi } from "vitest";
import { pay } from "./shop-app.ts";

const { find, create } = vi.hoisted(() => ({ find: vi.fn(), create: vi.fn() }));
vi.mock("./shop-clients.ts", () => ({ orders: { find }, stripe: { paymentIntents: { create } } }));
beforeEach(() => void vi.resetAllMocks());

test.for([1, 2, 3, 4, 5, 6, 7, 8])("order %i", async (cents) => {
  find.mockResolvedValue({ id: "a", cents });
  create.mockResolvedValue({ id: "pi" });

  expect(await pay({ id: "a" })).toBe("pi");
  expect(create).toHaveBeenCalledWith({ amount: cents, currency: "eur" });
});
