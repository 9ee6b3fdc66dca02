import type { Subscriber, Subscribers } from "./subscribers.js";

export class InMemorySubscribers implements Subscribers {
  readonly #all: Map<string, Subscriber>;

  constructor(subscribers: readonly Subscriber[] = []) {
    this.#all = new Map(subscribers.map((subscriber) => [subscriber.address, subscriber]));
  }

  async due(time: number): Promise<Subscriber[]> {
    return [...this.#all.values()].filter(({ dueAt }) => dueAt <= time);
  }

  async save(subscriber: Subscriber): Promise<void> {
    this.#all.set(subscriber.address, subscriber);
  }

  async remove(address: string): Promise<void> {
    this.#all.delete(address);
  }
}
