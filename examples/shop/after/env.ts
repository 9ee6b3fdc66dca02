import { definePort } from "stillport/context";
import { z } from "zod";

const schema = z.object({
  DATABASE_URL: z.string().default("postgres://localhost/shop"),
  STRIPE_KEY: z.string().default("sk_test_unset"),
  CHECKOUT_OPEN: z.stringbool().default(true),
});

export const env = definePort("settings", schema.parse(process.env));
