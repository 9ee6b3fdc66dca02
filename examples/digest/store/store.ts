import { definePort } from "stillport/context";
import type { Digest } from "../app/digest.js";

/** One attempt's right to mail one subscriber. */
export interface Claim {
  readonly eventId: string;
  readonly address: string;
  /** Unique to the attempt. */
  readonly token: string;
}

/** The application's own port: what it needs of a database, and no more. Each method is atomic. */
export interface DigestStore {
  find(eventId: string): Promise<Digest | null>;
  /** Keeps an event's first digest, except that a ready one replaces a placeholder. Gives the one it keeps. */
  save(digest: Digest): Promise<Digest>;
  subscribe(eventId: string, address: string): Promise<void>;
  /** Each address once, in no set order. */
  subscribers(eventId: string): Promise<string[]>;
  /** Gives `claimed` to one token only. Any other learns how far the holder has got. */
  claim(claim: Claim): Promise<"claimed" | "unconfirmed" | "sent">;
  /** Records that the mail went. It does nothing unless the token holds the claim. */
  confirm(claim: Claim): Promise<void>;
  /** Lets another attempt claim the delivery. It does nothing unless the token holds the claim. */
  release(claim: Claim): Promise<void>;
}

/** The Drizzle adapter in production, and whatever a test provides. */
export const store = definePort<DigestStore>("store");
