import { EventEmitter } from "node:events";
import { promisify } from "node:util";
import fc from "fast-check";
import { createFakePorts } from "../../fakes/index.js";
import { describe, expect, test } from "../../vitest/index.js";

type Wrap = <T extends object>(target: T) => T;

/** A query that runs each time that it is awaited, and never before. */
class Query {
  readonly #run: (offset: number) => number;
  #offset = 0;
  constructor(run: (offset: number) => number) {
    this.#run = run;
  }
  plus(offset: number) {
    this.#offset += offset;
    return this;
  }
  // oxlint-disable-next-line unicorn/no-thenable -- a lazy thenable is the subject
  then(resolve: (value: number) => void) {
    resolve(this.#run(this.#offset));
  }
}

class Ledger extends EventEmitter {
  readonly log: string[] = [];
  #balance = 100;
  #reads = 0;
  #flight: Promise<number> | undefined;
  get reads() {
    return ++this.#reads;
  }
  get audit() {
    return { note: (text: string) => this.log.push(text) };
  }
  async withdraw(amount: number, ticks: number) {
    const balance = this.#balance;
    for (let tick = 0; tick < ticks; tick++) await undefined;
    this.#balance = balance - amount;
    this.emit("change", this.#balance);
    return this.#balance;
  }
  async fill(out: { list: number[]; map: Map<number, number>; bytes: Uint8Array }, ticks: number) {
    out.list.push(out.list.length);
    for (let tick = 0; tick < ticks; tick++) await undefined;
    out.map.set(out.map.size, this.#balance);
    out.bytes[0]!++;
  }
  async fail(seen: { value: number }) {
    throw new Error(`saw ${seen.value}`);
  }
  shared() {
    return (this.#flight ??= Promise.resolve(this.#balance).finally(() => (this.#flight = undefined)));
  }
  query(amount: number) {
    return new Query((offset) => (this.#balance += amount + offset));
  }
  each(visit: (ledger: this) => unknown) {
    return visit(this);
  }
}

function setUp(ledger: Ledger) {
  const heard: number[] = [];
  const out = { list: [] as number[], map: new Map<number, number>(), bytes: new Uint8Array(1) };
  const seen = {
    reads: 0,
    get value() {
      return ++this.reads;
    },
  };
  return { ledger, heard, out, seen, listener: (balance: number) => heard.push(balance) };
}

const STEPS: Record<string, (world: ReturnType<typeof setUp>, n: number) => unknown> = {
  withdraw: ({ ledger }, n) => ledger.withdraw(n, n),
  fill: ({ ledger, out }, n) => ledger.fill(out, n),
  "change an out-parameter": ({ out }, n) => [
    out.list.push(-n),
    out.map.set(-n, n).size,
    (out.bytes[0]! *= 2),
  ],
  fail: ({ ledger, seen }) => ledger.fail(seen),
  share: ({ ledger }) => ledger.shared(),
  listen: ({ ledger, listener }) => ledger.on("change", listener) === ledger,
  unlisten: ({ ledger, listener }) => ledger.off("change", listener).listeners("change").includes(listener),
  "read a getter": ({ ledger }) => ledger.reads,
  "call through a getter": ({ ledger }, n) => ledger.audit.note(`note ${n}`),
  "build a query": ({ ledger }, n) => void ledger.query(n).plus(1),
  "run a query": ({ ledger }, n) => ledger.query(n).plus(n),
  "be handed the object": ({ ledger }) => ledger.each((same) => same === ledger),
};

/** Each batch starts its steps at once, so that they overlap, and waits for them all. */
async function play(program: [string, number][][], wrap: Wrap) {
  const world = setUp(wrap(new Ledger()));
  const results = [];
  for (const batch of program)
    results.push(await Promise.allSettled(batch.map(([name, n]) => STEPS[name]!(world, n))));
  return [results, world.heard, world.out, world.seen.reads, world.ledger.log, await world.ledger.shared()];
}

test.for([false, true])("random programs give the same results bare and recorded, with real: %s", (real) => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(6));
  return fc.assert(
    fc.asyncProperty(fc.array(fc.array(step, { maxLength: 6 }), { maxLength: 5 }), async (program) => {
      const { journal } = createFakePorts();
      const recorded = await play(program, (target) => journal.record("ledger", target, { real }));
      expect(recorded).toEqual(await play(program, (target) => target));
    }),
    { seed: 12, numRuns: 300 },
  );
});

class User {
  constructor(readonly name: string) {}
  greet() {
    return `Hi ${this.name}`;
  }
}

describe.for<[string, (wrap: Wrap) => unknown]>([
  [
    "a function's this",
    (wrap) =>
      wrap(function (this: { x: number }) {
        return this.x;
      }).call({ x: 5 }),
  ],
  ["a method that is borrowed", (wrap) => wrap(new User("Ada")).greet.call(new User("Bo"))],
  [
    "a callback's identity in a literal",
    (wrap) => {
      const callback = (_event: string) => {};
      return wrap({ isIt: (given: unknown) => given === callback }).isIt(callback);
    },
  ],
  [
    "a class as a key",
    (wrap) =>
      wrap(
        new (class {
          has = (key: unknown) => key === User;
        })(),
      ).has(User),
  ],
  [
    "an instance that goes in and comes out",
    (wrap) => {
      const cart = wrap({
        owner: new User("Bo"),
        give(user: User) {
          this.owner = user;
        },
      });
      const ada = new User("Ada");
      cart.give(ada);
      return cart.owner === ada;
    },
  ],
  [
    "a callback that is stored and given back",
    (wrap) => {
      const callback = (_event: string) => {};
      const cache = wrap(
        new (class {
          #value: unknown;
          set(value: unknown) {
            this.#value = value;
          }
          get() {
            return this.#value;
          }
        })(),
      );
      cache.set(callback);
      return cache.get() === callback;
    },
  ],
  [
    "a promise for this",
    async (wrap) => {
      const client = wrap({
        async connect() {
          return this;
        },
      });
      return (await client.connect()) === client;
    },
  ],
  [
    "a memoised promise",
    async (wrap) => {
      const ready = Promise.resolve(1);
      const client = wrap({ ready: () => ready });
      const both = [client.ready(), client.ready()];
      return [both[0] === both[1], await Promise.all(both)];
    },
  ],
  [
    "a batch that follows a batch",
    async (wrap) => {
      const batches: number[][] = [];
      let batch: Promise<unknown> | undefined;
      const loader = wrap({
        load(id: number) {
          batch ??= new Promise((resolve) => (batches.push([]), process.nextTick(resolve))).then(
            () => (batch = undefined),
          );
          batches.at(-1)!.push(id);
          return batch.then(() => id);
        },
      });
      await Promise.all([1, 2, 3].map(async (id) => loader.load((await loader.load(id)) * 10)));
      return batches;
    },
  ],
  [
    "a listener that is added one way and removed another",
    (wrap) => {
      class Bus extends EventEmitter {
        subscribe(listener: (event: string) => void) {
          this.on("event", listener);
        }
        unsubscribe(listeners: ((event: string) => void)[]) {
          for (const listener of listeners) this.off("event", listener);
        }
      }
      const [bus, first, second, third] = [
        wrap(new Bus()),
        (_event: string) => {},
        (_event: string) => {},
        (_event: string) => {},
      ];
      bus.subscribe(first);
      bus.subscribe(third);
      bus.on("event", second).off("event", first).unsubscribe([second, third]);
      return bus.listenerCount("event");
    },
  ],
  [
    "an instance's constructor",
    (wrap) => {
      const Recorded = wrap(User);
      return new Recorded("Ada").constructor === Recorded;
    },
  ],
  [
    "promisify.custom",
    (wrap) => promisify(wrap(Object.assign(() => {}, { [promisify.custom]: async () => "custom" })))(),
  ],
  [
    "Symbol.asyncDispose",
    async (wrap) => {
      const file = wrap(
        new (class {
          #isOpen = true;
          async [Symbol.asyncDispose]() {
            this.#isOpen = false;
          }
          get isOpen() {
            return this.#isOpen;
          }
        })(),
      );
      await file[Symbol.asyncDispose]();
      return file.isOpen;
    },
  ],
  ["an iterator", (wrap) => [...wrap(new Map([[1, 2]]))]],
  [
    "new, instanceof and a subclass",
    (wrap) => {
      const Recorded = wrap(User);
      class Admin extends Recorded {
        #role = "admin";
        level = 1;
        override greet() {
          return `${super.greet()}, ${this.#role} ${this.level}`;
        }
      }
      const [user, admin] = [new Recorded("Ada"), new Admin("Bo")];
      return [
        user.greet(),
        admin.greet(),
        Recorded.name,
        ...[user, admin].flatMap((one) => [one instanceof User, one instanceof Recorded]),
      ];
    },
  ],
  [
    "a result that refuses unknown names",
    (wrap) => {
      const strict = new Proxy({ port: 1 }, { get: (all, key) => Reflect.get(all, key) ?? JSON.parse("{") });
      return wrap({ config: () => strict }).config().port;
    },
  ],
])("%s", ([, program]) => {
  test("is the same bare and recorded", async ({ journal }) => {
    expect(await program((target) => journal.record("x", target))).toEqual(await program((target) => target));
  });
});

describe("a lazy query", () => {
  test("is journaled each time that it is awaited, and not before", async ({ journal }) => {
    const ledger = journal.record("ledger", new Ledger());
    const query = ledger.query(1).plus(2);
    expect(journal.calls).toEqual([]);
    await query;
    await query;
    expect(journal.timeline()).toBe(
      "+0ms  ledger.query(1).plus(2) → 103\n+0ms  ledger.query(1).plus(2) → 106",
    );
    expect(ledger.query).toHaveBeenCalledWith(1);
  });

  test("ends in its script's answer, and does not run", async ({ journal }) => {
    const ledger = journal.record("ledger", new Ledger());
    journal.on(ledger.query).resolves(7);
    expect([await ledger.query(1).plus(2), await ledger.shared()]).toEqual([7, 100]);
  });

  test("that is handed over in a list is part of that one call", async ({ journal }) => {
    const db = journal.record("db", {
      query: (n: number) => new Query(() => n),
      all: (queries: Query[]) => Promise.all(queries),
    });
    expect([await db.all([db.query(1), db.query(2)]), journal.calls.length]).toEqual([[1, 2], 1]);
  });

  test("runs whole after a delay", async ({ journal, clock }) => {
    const ledger = journal.record("ledger", new Ledger());
    journal.on(ledger.query).delays(50);
    expect([await clock.run(() => ledger.query(1).plus(2)), clock.monotonic()]).toEqual([103, 50]);
  });

  test("that is scripted is not taken for a stream or an observable", async ({ journal }) => {
    const find = journal.stub<() => Promise<number>>("find");
    journal.on(find).resolves(1);
    const finding = find();
    expect(["pipe", "subscribe", "length", "toJSON"].map((key) => Reflect.get(finding, key))).toEqual(
      Array(4).fill(undefined),
    );
    expect([finding instanceof Promise, await finding]).toEqual([true, 1]);
  });
});

describe("a script belongs to a path", () => {
  test("behind a getter that makes a new group each time", ({ journal }) => {
    const ledger = journal.record("ledger", new Ledger());
    journal.on(ledger.audit.note).returns(9);
    expect([ledger.audit.note("a"), ledger.log]).toEqual([9, []]);
    expect(ledger.audit.note).toHaveBeenCalledTimes(1);
  });

  test("on the object that a method hands to its callback", ({ journal }) => {
    const ledger = journal.record("ledger", new Ledger());
    journal.on(ledger.withdraw).throws(new Error("closed"));
    expect(() => ledger.each((same) => same.withdraw(1, 0))).toThrow("closed");
  });

  test.for<[string, () => object]>([
    ["a class", () => new (class Tx extends Ledger {})()],
    ["a literal", () => ({ shared: async () => 1 })],
  ])("on a real client's transaction, which is %s", async ([, begin], { journal }) => {
    const client = Object.assign(new Ledger(), {
      begin: (work: (tx: Ledger) => unknown) => work(begin() as Ledger),
    });
    const db = journal.record("db", client, { real: true });
    journal.on(db.shared).resolves(7);
    expect(await db.begin((tx) => tx.shared())).toBe(7);
  });

  test("on the transaction of a client that is a proxy", async ({ journal }) => {
    const view = (): Record<string, (work?: (tx: any) => unknown) => unknown> =>
      new Proxy(
        {},
        {
          get: (_view, key) =>
            key === "begin" ? (work: any) => work(view()) : key === "count" ? () => 1 : undefined,
        },
      );
    const db = journal.record("db", view(), { real: true });
    journal.on(db.count!).returns(7);
    expect(db.begin!((tx) => tx.count())).toBe(7);
  });

  test("on every instance of a class, whose construction is a call", ({ journal }) => {
    const Recorded = journal.record("User", User);
    journal.on(Recorded.prototype.greet).returns("Hello", { times: 1 });
    expect([new Recorded("Ada").greet(), new Recorded("Bo").greet()]).toEqual(["Hello", "Hi Bo"]);
    expect(journal.timeline().split("\n", 2)).toEqual([
      '+0ms  new User("Ada") → [User]',
      '+0ms  User.prototype.greet() → "Hello"',
    ]);
  });
});
