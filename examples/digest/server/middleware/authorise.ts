import { createHash, timingSafeEqual } from "node:crypto";
import { defineHandler, HTTPError } from "nitro/h3";
import { env } from "stillport/context";
import { serverSchema } from "../../config.js";

const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
const expected = hash(`Bearer ${env.parse(serverSchema).DIGEST_API_TOKEN}`);

/** A run spends money and sends mail, so it takes a token. The Workflow runtime's own routes are left to it. */
export default defineHandler(({ req, url }) => {
  if (url.pathname.startsWith("/.well-known/workflow/")) return;
  if (!timingSafeEqual(hash(req.headers.get("authorization") ?? ""), expected)) {
    throw new HTTPError({ status: 401, message: "Give DIGEST_API_TOKEN as a bearer token." });
  }
});
