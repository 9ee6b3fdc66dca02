import { env } from "stillport/context";
import { z } from "zod";

const baseUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ""));

/** Where the outside world is, for `env.parse`. */
export const servicesSchema = z.object({
  DIGEST_NEWS_URL: baseUrl,
  DIGEST_MODEL_URL: baseUrl,
  DIGEST_MODEL_ID: z.string().min(1),
  DIGEST_MODEL_API_KEY: z.string().optional(),
  DIGEST_SMTP_URL: z.url({ protocol: /^smtps?$/ }),
  DIGEST_FROM: z.email(),
  DIGEST_REPORT_DIRECTORY: z.string().min(1),
});

export type Services = z.output<typeof servicesSchema>;

export const services = (): Services => env.parse(servicesSchema);

/** All that the server needs. */
export const serverSchema = servicesSchema.extend({
  DIGEST_DATABASE_URL: z.string().min(1),
  DIGEST_API_TOKEN: z.string().min(16),
});
