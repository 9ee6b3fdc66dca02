import type { Digest } from "../app/digest.js";
import type { Claim, DigestStore } from "./store.js";

const keyOf = ({ eventId, address }: Claim): string => JSON.stringify([eventId, address]);

/** The store's rules in memory. It knows no SQL, and its contract keeps it true to the Drizzle adapter. */
export class InMemoryStore implements DigestStore {
  readonly #digests = new Map<string, Digest>();
  readonly #subscribers = new Map<string, Set<string>>();
  readonly #deliveries = new Map<string, Claim & { state: "unconfirmed" | "sent" }>();

  /** The addresses whose delivery was claimed and never confirmed. For tests: it is not on the port. */
  get unconfirmed(): string[] {
    return [...this.#deliveries.values()]
      .filter(({ state }) => state !== "sent")
      .map(({ address }) => address);
  }

  async find(eventId: string): Promise<Digest | null> {
    return structuredClone(this.#digests.get(eventId) ?? null);
  }

  async save(digest: Digest): Promise<Digest> {
    const stored = this.#digests.get(digest.eventId);
    const kept = !stored || (stored.status === "placeholder" && digest.status === "ready") ? digest : stored;
    this.#digests.set(digest.eventId, structuredClone(kept));
    return structuredClone(kept);
  }

  async subscribe(eventId: string, address: string): Promise<void> {
    this.#subscribers.set(eventId, (this.#subscribers.get(eventId) ?? new Set<string>()).add(address));
  }

  async subscribers(eventId: string): Promise<string[]> {
    return [...(this.#subscribers.get(eventId) ?? [])];
  }

  async claim(claim: Claim): Promise<"claimed" | "unconfirmed" | "sent"> {
    const holder = this.#deliveries.get(keyOf(claim)) ?? { ...claim, state: "unconfirmed" };
    this.#deliveries.set(keyOf(claim), holder);
    return holder.token === claim.token ? "claimed" : holder.state;
  }

  async confirm(claim: Claim): Promise<void> {
    const holder = this.#deliveries.get(keyOf(claim));
    if (holder?.token === claim.token) holder.state = "sent";
  }

  async release(claim: Claim): Promise<void> {
    if (this.#deliveries.get(keyOf(claim))?.token === claim.token) this.#deliveries.delete(keyOf(claim));
  }
}
