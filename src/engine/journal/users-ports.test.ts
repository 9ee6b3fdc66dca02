import { setImmediate } from "node:timers/promises";
import { createFakePorts } from "../../fakes/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { engineOf } from "./journal.js";

class Store {
  readonly #rows: string[] = [];
  async save(row: string) {
    this.#rows.push(row);
  }
  async transaction<T>(_name: string, work: (store: Store, attempt: number) => Promise<T>) {
    return work(this, 1);
  }
  sameAs(other: Store) {
    return this.#rows === other.#rows;
  }
}

interface Pay {
  charge(cents: number): Promise<string>;
  quote(): number;
}

describe("this", () => {
  test("is recorded when a method hands it to its callback", async ({ journal }) => {
    const store = journal.record("store", new Store());
    await store.transaction("t", (tx, attempt) => tx.save(`row ${attempt}`));
    expect(store.save).toHaveBeenCalledWith("row 1");
  });

  test("keeps its private fields when it comes back as an argument", ({ journal }) => {
    const store = journal.record("store", new Store());
    expect(store.sameAs(store)).toBe(true);
  });

  test("does not change the identity of other callbacks", ({ journal }) => {
    const listener = () => {};
    expect(journal.record("bus", { on: (fn: () => void) => fn }).on(listener)).toBe(listener);
  });

  test("in a stub's given method reaches its scripts", async ({ journal }) => {
    const pay = journal.stub<Pay>("pay", {
      async charge(this: Pay) {
        return `${this.quote()}`;
      },
    });
    journal.on(pay.quote).returns(5);
    expect(await pay.charge(1)).toBe("5");
  });
});

describe("members", () => {
  class Money {
    plus() {}
  }

  test("with methods are recorded, and data is not", async ({ journal }) => {
    const target = {
      store: new Store(),
      price: new (class Price {
        cents = 1;
      })(),
      cache: new Map(),
    };
    const sdk = journal.record("sdk", target);
    await sdk.store.save("a");
    expect([journal.timeline(), sdk.price === target.price, sdk.cache === target.cache]).toEqual([
      '+0ms  sdk.store.save("a")',
      true,
      true,
    ]);
  });

  test("of a real client are recorded whatever their methods", ({ journal }) => {
    journal.record("sdk", { price: new Money() }, { real: true }).price.plus();
    expect(journal.timeline()).toBe("+0ms  sdk.price.plus()");
  });

  test("of a function are recorded, and it keeps its length", ({ journal }) => {
    const ky = journal.record(
      "ky",
      Object.assign((_url: string) => {}, { get: (url: string) => url, retries: 2 }),
    );
    ky.get("/a");
    expect([journal.timeline(), ky.retries, ky.length]).toEqual(['+0ms  ky.get("/a") → "/a"', 2, 1]);
  });

  test("of a stub may have any everyday name", ({ journal }) => {
    const db = journal.stub<{ $transaction(): void; _flush(): void; calls: { create(): void } }>("db");
    for (const call of [db.$transaction, db._flush, db.calls.create]) expect(call).toThrow("has no answer");
    expect(journal.takeProblems()).toHaveLength(3);
  });
});

test("an async method starts before the caller's next line", async ({ journal }) => {
  const target = new EventTarget();
  const bus = journal.record("bus", {
    waitFor: async () => new Promise((resolve) => target.addEventListener("x", () => resolve("heard"))),
  });
  const waiting = bus.waitFor();
  target.dispatchEvent(new Event("x"));
  expect(await waiting).toBe("heard");
});

test("a real port holds time for each step of an async iterator", async ({ journal, clock }) => {
  const { port1, port2 } = new MessageChannel();
  async function* rows() {
    port2.postMessage("row");
    yield await new Promise((resolve) => port1.once("message", resolve));
  }
  const db = journal.record("db", { rows }, { real: true });
  expect(await clock.run(() => Promise.race([db.rows().next(), clock.sleep(1)]))).toEqual({
    value: "row",
    done: false,
  });
  port1.close();
});

describe("a script", () => {
  test("that fails after the effect takes the standing answer for that effect", async ({ journal }) => {
    const pay = journal.stub<Pay>("pay");
    const charged: number[] = [];
    journal
      .on(pay.charge)
      .answers(async (cents) => `c${charged.push(cents)}`)
      .rejects(new Error("lost"), { times: 1, afterEffect: true });
    await expect(pay.charge(5)).rejects.toThrow("lost");
    expect(await pay.charge(5)).toBe("c2");
  });

  test("that fails after the effect needs no effect on a stub", async ({ journal }) => {
    const pay = journal.stub<Pay>("pay");
    journal.on(pay.charge).rejects(new Error("lost"), { afterEffect: true });
    await expect(pay.charge(5)).rejects.toThrow("lost");
  });

  test("whose own assertion fails is a problem, where one that throws on purpose is not", async ({
    journal,
  }) => {
    const pay = journal.stub<Pay>("pay");
    journal
      .on(pay.quote)
      .answers(() => JSON.parse("{"), { times: 1 })
      .answers(() => expect(1).toBe(2) as never);
    journal.on(pay.charge).answers(async (cents) => expect(cents).toBe(1) as never);
    expect(pay.quote).toThrow(SyntaxError);
    expect(pay.quote).toThrow("expected 1 to be 2");
    await expect(pay.charge(2)).rejects.toThrow("expected 2 to be 1");
    expect(journal.takeProblems().map(({ message }) => message.split(": ", 1)[0])).toEqual([
      "The answer to pay.quote threw",
      "The answer to pay.charge threw",
    ]);
  });

  test("with a misspelt option is refused", ({ journal }) => {
    const { charge } = journal.stub<Pay>("pay");
    expect(() => journal.on(charge).rejects(1, { after: true } as never)).toThrow(
      'The options of a script for pay.charge cannot have "after". Use any of times, afterEffect.',
    );
    expect(() => journal.on(charge).resolves("a", 2 as never)).toThrow(
      "must be an object, with any of times.",
    );
    expect(() => journal.record("a", {}, { isReal: true } as never)).toThrow(
      'The options of the port "a" cannot have "isReal". Use any of real, remote, faults.',
    );
  });

  test("or a given method need not repeat overloads and type parameters", async ({ journal }) => {
    interface Cache {
      find(id: string): Promise<number>;
      find(ids: string[]): Promise<number[]>;
      through<T>(key: string, make: () => T): Promise<T>;
    }
    const cache = journal.stub<Cache>("cache", { find: async () => 1, through: async (key) => key.length });
    expect([await cache.find("a"), await cache.through("abc", () => 0)]).toEqual([1, 3]);
    journal.on(cache.find).answers(async (id) => (Array.isArray(id) ? [2] : 2));
    expect(await cache.find(["a"])).toEqual([2]);
  });
});

test("a loop that retries an unscripted method for ever is stopped", async () => {
  const { clock, journal } = createFakePorts({ limits: { failedCalls: 5 } });
  const pay = journal.stub<Pay>("pay");
  const retry = async (): Promise<string> => (async () => pay.charge(1))().catch(retry);
  await expect(clock.run(retry)).rejects.toThrow("more than 5 failed calls");
  await setImmediate();
  expect(engineOf(journal)!.calls[0]?.owner.port.usage.refusals).toBe(101);
});

test("secrets are known by the port's name, by a setter's, as numbers and when encoded", ({ journal }) => {
  const auth = journal.stub<{ setPassword(user: string, text: string): void; send(data: unknown): void }>(
    "accounts",
  );
  journal.on(auth.setPassword).returns();
  journal.on(auth.send).returns();
  journal.record("getToken", (_user: string) => "abc")("ada");
  auth.setPassword("ada", "p@ss word");
  auth.send({ cardNumber: 4242, cvv: 737, maxTokens: 5 });
  auth.send(["?p=p%40ss%20word", "?p=p%40ss+word", "x-api-key: abc123def", "token: expired"]);
  expect(journal.timeline().replaceAll("+0ms  ", "").split("\n")).toEqual([
    'getToken("ada") → ***',
    'accounts.setPassword("ada", ***)',
    "accounts.send({ cardNumber: ***, cvv: ***, maxTokens: 5 })",
    'accounts.send(["?p=***", "?p=***", "x-api-key: ***", "token: expired"])',
  ]);
});

test("a port is stopped, for good, when the heap is nearly full", () => {
  const { clock, journal } = createFakePorts({ limits: { heap: 1e-9 } });
  const refusal =
    /^clock\.now was refused: the clock port has had 256 calls, and the heap is nearly full\..*`limits\.heap`/;
  expect(() => Array.from({ length: 300 }, clock.now)).toThrow(refusal);
  expect(clock.now).toThrow(refusal);
  expect(journal.calls).toHaveLength(255);
});
