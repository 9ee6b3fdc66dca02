// Each kind of thing that people mock, as a port.
import { EventEmitter } from "node:events";
import { inspect } from "node:util";
import { Hono } from "hono";
import { test as plainTest } from "vitest";
import { describe, expect, test } from "../vitest/index.js";
import { definePort, logger, withPorts } from "./index.js";
import * as taxModule from "./kinds.fixture.js";

describe("an object of settings", () => {
  const settings = definePort(
    "settings",
    Object.freeze({ PORT: 80, BETA: false, url: new URL("https://a.test") }),
  );

  test("has one value changed", ({ journal }) => {
    journal.provide(settings, { BETA: true });
    expect({ ...settings }).toEqual({ PORT: 80, BETA: true, url: new URL("https://a.test") });
    expect(inspect(settings)).toMatch(/BETA: true,\s+PORT: 80/);
    expect(JSON.parse(JSON.stringify(settings))).toEqual({ PORT: 80, BETA: true, url: "https://a.test/" });
  });

  test("keeps an earlier change under a later one", ({ journal }) => {
    journal.provide(settings, { BETA: true, PORT: 1 });
    journal.provide(settings, { PORT: 80 });
    expect([settings.BETA, settings.PORT]).toEqual([true, 80]);
  });

  test("is not changed for the next test by an assignment", ({ journal }) => {
    const shared = { BETA: true };
    journal.provide(settings, shared);
    Reflect.set(settings, "BETA", false);
    expect([settings.BETA, shared.BETA]).toEqual([false, true]);
  });

  test("has getters that see the change", ({ journal }) => {
    const mode = definePort("mode", {
      name: "test",
      get isLive() {
        return this.name === "live";
      },
    });
    journal.provide(mode, { name: "live" });
    expect(mode.isLive).toBe(true);
  });

  plainTest("is written as JSON when it is lazy too", () => {
    expect(JSON.stringify([definePort.lazy("parsed", () => ({ PORT: 80 }))])).toBe('[{"PORT":80}]');
  });

  plainTest("prints and compares as itself", () => {
    expect(settings).toEqual({ PORT: 80, BETA: false, url: new URL("https://a.test") });
    expect(inspect(settings)).toContain("PORT: 80");
  });
});

describe("a module of functions", () => {
  const tax = definePort("tax", taxModule);
  const { withTax } = tax;

  test("is a stub with its constants", ({ journal }) => {
    journal.on(withTax).returns(1);
    expect([withTax(100), tax.RATE]).toEqual([1, 0.2]);
  });

  test("can be the real one", ({ journal }) => {
    journal.provide(tax, tax);
    expect(withTax(100)).toBe(120);
  });
});

describe("a function", () => {
  const lookUp = definePort(
    "lookUp",
    Object.assign(async (id: number) => `real ${id}`, { retries: 3, reset: (): string => "real" }),
  );

  test("is scripted and asserted on", async ({ journal }) => {
    journal.on(lookUp).when(7).resolves("Ada");
    expect([await lookUp(7), await lookUp.call(undefined, 7), lookUp.retries]).toEqual(["Ada", "Ada", 3]);
    expect(lookUp).toHaveBeenCalledTimes(2);
    expect(lookUp.reset).not.toHaveBeenCalled();
  });

  test("takes a fake, and keeps its constants", async ({ journal }) => {
    journal.provide(lookUp, async (id: number) => `fake ${id}`);
    expect([await lookUp(7), lookUp.retries]).toEqual(["fake 7", 3]);
    expect(lookUp).toHaveBeenCalledWith(7);
  });

  test("takes a fake for one member, and stays a stub", async ({ journal }) => {
    journal.provide(lookUp, { reset: () => "fake" });
    journal.on(lookUp).resolves("Ada");
    expect([lookUp.reset(), await lookUp(1)]).toEqual(["fake", "Ada"]);
  });
});

describe("a client that makes its methods up", () => {
  const users = new Proxy({} as { list(): string }, {
    get: (_target, key) => (typeof key === "string" ? () => "real" : undefined),
  });
  const rpc = definePort("rpc", { users });
  const takenAtImport = rpc.users;

  test("is a stub all the same", ({ journal }) => {
    journal.on(rpc.users.list).returns("stub");
    expect(takenAtImport.list()).toBe("stub");
  });

  plainTest("can be wired, even if it answers to symbols", () => {
    const anything = new Proxy({}, { get: () => () => "wired" });
    expect(withPorts({ rpc: anything }, () => Reflect.get(rpc, "ping")())).toBe("wired");
  });
});

describe("a class", () => {
  class RealMailer {
    static readonly region = "eu";
    readonly lists = { add: (name: string) => `real ${name}` };
    readonly #key: string;
    constructor(key: string) {
      this.#key = key;
    }
    send(to: string): string {
      return `real ${this.#key} ${to}`;
    }
  }
  const Mailer = definePort("Mailer", RealMailer);
  class Newsletter extends Mailer {
    readonly greeting = "Hi";
    publish(): string {
      return `${this.greeting} ${this.send("all")}`;
    }
  }
  const singleton = new Mailer("early");
  const newsletter = new Newsletter("early");

  test("is constructed inside the code as a stub", ({ journal }) => {
    journal.on(Mailer.prototype.send).returns("stub");
    journal.on(Mailer.prototype.lists.add).returns("added");
    const mailer = new Mailer("key");
    expect([mailer.send("ada"), mailer.lists.add("a"), mailer instanceof Mailer, Mailer.region]).toEqual([
      "stub",
      "added",
      true,
      "eu",
    ]);
    expect(Mailer).toHaveBeenCalledWith("key");
    expect(Mailer.prototype.send).toHaveBeenCalledWith("ada");
  });

  test("leads singletons and subclasses that were made at import to the stub", ({ journal }) => {
    journal.on(Mailer.prototype.send).returns("stub");
    expect([singleton.send("ada"), newsletter.publish(), new Newsletter("k").publish()]).toEqual([
      "stub",
      "Hi stub",
      "Hi stub",
    ]);
  });

  test("leads the fields of a subclass's early instance to the stub too", ({ journal }) => {
    journal.on(Mailer.prototype.lists.add).returns("added");
    expect(newsletter.lists.add("a")).toBe("added");
  });

  test("takes a fake class", ({ journal }) => {
    journal.provide(
      Mailer,
      class {
        constructor(readonly key: string) {}
        send(to: string) {
          return `fake ${this.key} ${to}`;
        }
      },
    );
    expect([new Mailer("k").send("ada"), singleton.send("ada"), new Newsletter("k").publish()]).toEqual([
      "fake k ada",
      "fake early ada",
      "Hi fake k all",
    ]);
    expect(Mailer.prototype.send).toHaveBeenCalledTimes(3);
  });

  plainTest("is the real one elsewhere, with its private fields", () => {
    expect([singleton.send("ada"), newsletter.publish()]).toEqual(["real early ada", "Hi real early all"]);
    expect([
      singleton instanceof RealMailer,
      newsletter instanceof Mailer,
      newsletter instanceof RealMailer,
    ]).toEqual([true, true, true]);
    expect([new RealMailer("k") instanceof Mailer, singleton instanceof Newsletter]).toEqual([true, false]);
  });
});

describe("a class with private fields", () => {
  class RealCursor {
    readonly #at: number;
    constructor(from: number | RealCursor) {
      this.#at = typeof from === "number" ? from : from.#at;
    }
    get at(): number {
      return this.#at;
    }
    distanceTo(other: RealCursor): number {
      return other.#at - this.#at;
    }
    async *[Symbol.asyncIterator](): AsyncGenerator<string> {
      yield "real";
    }
  }
  const Cursor = definePort("Cursor", RealCursor);

  plainTest("reads those of an instance that it is handed", () => {
    expect(new Cursor(new Cursor(1)).distanceTo(new Cursor(3))).toBe(2);
  });

  test("reads them when it is recorded too", ({ journal }) => {
    journal.provide(Cursor, Cursor);
    const end = new Cursor(3);
    expect(new Cursor(1).distanceTo(end)).toBe(2);
    expect(Cursor.prototype.distanceTo).toHaveBeenCalledWith(end);
  });

  test("as a stub, is scripted for an instance that it is handed", ({ journal }) => {
    const end = new Cursor(3);
    journal.on(Cursor.prototype.distanceTo).when(end).returns(7);
    expect(new Cursor(1).distanceTo(end)).toBe(7);
    expect(Cursor.prototype.distanceTo).toHaveBeenCalledWith(end);
  });

  test("as a stub, runs no getter, and says that it lacks the value", ({ journal }) => {
    expect(() => `${new Cursor(1).at}`).toThrow("Cursor.prototype.at was used as text");
    expect(() => `${Reflect.get(new Cursor(1).at as never, "x")}`).toThrow("Cursor.prototype.at.x was used");
    expect(journal.takeProblems()).toHaveLength(2);
  });

  test("as a stub, is iterated as the test says", async ({ journal }) => {
    journal.on(Cursor.prototype[Symbol.asyncIterator]).answers(async function* () {
      yield "stub";
    });
    const rows: string[] = [];
    for await (const row of new Cursor(1)) rows.push(row);
    expect(rows).toEqual(["stub"]);
  });
});

describe("a client that cannot be constructed in a test", () => {
  interface Search {
    readonly region: string;
    readonly index: { query(text: string): Promise<string[]> };
  }
  const search = definePort.lazy("search", (): Search => {
    throw new Error("SEARCH_KEY is not set");
  });

  test("is never constructed", async ({ journal }) => {
    journal.on(search.index.query).resolves(["a"]);
    expect(await search.index.query("a")).toEqual(["a"]);
  });

  test("takes a fake that has private fields", ({ journal }) => {
    class Counter {
      #count = 0;
      next(): number {
        return ++this.#count;
      }
    }
    const counter = definePort<Counter>("unwired");
    journal.provide(counter, new Counter());
    expect([counter.next(), counter.next()]).toEqual([1, 2]);
  });

  test("has only the data that it is given", ({ journal }) => {
    expect(() => `${search.region}`).toThrow("search.region was used as text");
    journal.takeProblems();
    journal.provide(search, { region: "eu" });
    expect(search.region).toBe("eu");
  });

  plainTest("is constructed once, at its first use elsewhere", async () => {
    let made = 0;
    const lazy = await definePort.lazy("once", () => ({ id: ++made }));
    expect([made, lazy.id, lazy.id]).toEqual([0, 1, 1]);
  });
});

describe("a module-level router over a singleton", () => {
  class Orders extends EventEmitter {
    readonly #rows = new Map<string, number>();
    async total(id: string): Promise<number | undefined> {
      return this.#rows.get(id);
    }
    add(id: string, cents: number): this {
      this.#rows.set(id, cents);
      return this;
    }
  }
  const orders = definePort("orders", new Orders());
  const app = new Hono().get("/orders/:id", async (c) => {
    logger.info("asked");
    return c.json({ cents: await orders.total(c.req.param("id")) });
  });

  test.concurrent.for([1, 2, 3])("sees only test %i's fakes", async (cents, { journal, logger }) => {
    journal.provide(orders, new Orders().add("a", cents));
    expect(await (await app.request("/orders/a")).json()).toEqual({ cents });
    expect(logger.info).toHaveBeenCalledTimes(1);
  });

  test("passes for its real class", () => {
    expect([orders instanceof Orders, "total" in orders]).toEqual([true, true]);
  });

  plainTest("a method that returns its object returns the port", () => {
    expect(orders.add("b", 1)).toBe(orders);
  });

  plainTest("a method can be wrapped and put back", async () => {
    const { total } = orders;
    orders.total = async (id) => ((await total(id)) ?? 0) + 1;
    expect(await orders.total("none")).toBe(1);
    orders.total = total;
    expect(await orders.total("none")).toBeUndefined();
  });
});
