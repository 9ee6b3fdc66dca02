import { inspect } from "node:util";
import { vi } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { engineOf } from "./journal.js";

type Anything = Record<string | symbol, any>;

describe("a recorded object", () => {
  test("passes on deleting, defining and asking for a member", ({ journal }) => {
    const target: Anything = { old: 1 };
    const port = journal.record("port", target);
    delete port.old;
    Object.defineProperty(port, "added", { value: 2, enumerable: true, configurable: true });
    expect(target).toEqual({ added: 2 });
    expect(["old" in port, Object.hasOwn(port, "old"), port.old]).toEqual([false, false, undefined]);
  });

  test("can be copied by its descriptors, with live getters, recorded methods and hidden members", ({
    journal,
  }) => {
    let reads = 0;
    const target = {
      ping: () => "pong",
      get reads() {
        return ++reads;
      },
    };
    const port = journal.record("port", Object.defineProperty(target, "hidden", { value: 1 }));
    const copy = Object.defineProperties({} as typeof target, Object.getOwnPropertyDescriptors(port));
    expect([copy.ping(), copy.reads, copy.reads, Object.keys(copy)]).toEqual([
      "pong",
      1,
      2,
      ["ping", "reads"],
    ]);
    expect([journal.timeline(), Reflect.set(copy, "ping", 1)]).toEqual(['+0ms  port.ping() → "pong"', true]);
  });

  test("prints as its target", ({ journal }) => {
    expect(inspect(journal.record("port", { size: 1 }))).toBe("{ size: 1 }");
  });

  test("leaves its constructor, Object's methods and members under symbols unrecorded", ({ journal }) => {
    function Legacy() {}
    const key = Symbol("key");
    const target = { constructor: Legacy, [key]: { inner: () => {} } };
    const port = journal.record("port", target);
    expect([port.constructor, port.toString]).toEqual([Legacy, Object.prototype.toString]);
    expect(port[key]).toBe(target[key]);
  });

  test("records a method whose name or body has the word class", ({ journal }) => {
    journal.record("port", { classify: () => "first class" }).classify();
    expect(journal.calls).toHaveLength(1);
  });

  test("records groups of methods three deep, and no deeper", ({ journal }) => {
    const port = journal.record("port", {
      a: { b: { c: { near: () => {} } } },
      w: { x: { y: { z: { far: () => {} } } } },
    });
    port.a.b.c.near();
    port.w.x.y.z.far();
    expect(journal.timeline()).toBe("+0ms  port.a.b.c.near()");
  });

  test("does not record another port again, nor an instance that it holds", ({ journal, logger }) => {
    const cache = Object.assign(new Map(), { warm() {} });
    const port = journal.record("port", { logger, cache });
    expect([port.logger === logger, port.cache === cache]).toEqual([true, true]);
  });
});

describe("a recorded function", () => {
  test("keeps its own members", ({ journal }) => {
    const request = Object.assign(() => {}, { version: 2 });
    expect(journal.record("request", request).version).toBe(2);
  });

  test("answers the mock matchers from the journal, even when it wraps a mock", ({ journal }) => {
    const mock = vi.fn();
    mock("earlier");
    expect(journal.record("port", mock)).not.toHaveBeenCalled();
  });

  test("has Vitest's shapes for results, whether calls returned, threw or have not ended", async ({
    journal,
  }) => {
    const parse = vi.mocked(journal.record("parse", (text: string) => JSON.parse(text)));
    expect(parse.mock.lastCall).toBe(undefined);
    parse("1");
    parse("2");
    expect(() => parse("{")).toThrow(SyntaxError);
    expect(parse.mock.results).toEqual([
      { type: "return", value: 1 },
      { type: "return", value: 2 },
      { type: "throw", value: expect.any(SyntaxError) },
    ]);
    expect([parse.mock.lastCall, parse.mock.invocationCallOrder]).toEqual([["{"], [1, 2, 3]]);

    const load = vi.mocked(journal.record("load", async (text: string) => JSON.parse(text)));
    const loading = Promise.allSettled([load("1"), load("{")]);
    expect(load.mock.settledResults[0]).toEqual({ type: "incomplete", value: undefined });
    expect(await Promise.race([load.mock.results[0]?.value, "not yet"])).toBe("not yet");
    expect(await loading).toEqual(await Promise.allSettled(load.mock.results.map(({ value }) => value)));
  });

  test("on a real port starts at once, and may be synchronous or fail", async ({ journal, clock }) => {
    const started: string[] = [];
    const target = {
      size: () => 1,
      query: async () => {
        started.push("query");
        throw new Error("down");
      },
    };
    const db = journal.record("db", target, { real: true });
    const querying = db.query();
    expect([started, db.size()]).toEqual([["query"], 1]);
    await expect(clock.run(() => querying)).rejects.toThrow("down");
  });

  test("on a real port holds time until its promise settles", async ({ journal, clock }) => {
    let answer = (_row: string) => {};
    const query = journal.record("query", () => new Promise((resolve) => (answer = resolve)), { real: true });
    const racing = clock.run(() => Promise.race([query(), clock.sleep(1)]));
    await createFakePorts().clock.advance(1);
    answer("row");
    expect(await racing).toBe("row");
  });

  test("that gives a settled promise still answers on a later turn", async ({ journal }) => {
    const getting = journal.record("get", () => Promise.resolve())();
    for (let microtask = 0; microtask < 20; microtask++) await undefined;
    expect(journal.timeline()).toBe("+0ms  get() … pending");
    await getting;
  });

  test("hands over a promise of a subclass, and journals its failure", async ({ journal }) => {
    class Query<T> extends Promise<T> {}
    const query = Query.reject(new Error("down"));
    expect(journal.record("db", () => query)()).toBe(query);
    await query.catch(() => {});
    expect(journal.timeline()).toBe("+0ms  db() ✗ Error: down");
  });
});

describe("a stub", () => {
  test("has no member that libraries probe for, at any depth", ({ journal }) => {
    const stub = journal.stub<Anything>("stub");
    const probes = [
      "then",
      "toJSON",
      "asymmetricMatch",
      "$$typeof",
      "@@iterator",
      "__esModule",
      Symbol.iterator,
    ];
    expect(probes.flatMap((key) => [stub[key], stub.group[key]])).toEqual(Array(14).fill(undefined));
    expect(journal.takeProblems()).toMatchObject([{ kind: "not-given" }]);
  });

  test("has methods whose names only contain a probed one", ({ journal }) => {
    const stub = journal.stub<Anything>("stub");
    expect([typeof stub.authenticate, typeof stub.inspectOrder, typeof stub.find_all]).toEqual(
      Array(3).fill("function"),
    );
    expect(journal.takeProblems()).toHaveLength(3);
  });

  test("keeps a member that it was given as undefined", ({ journal }) => {
    expect(journal.stub<Anything>("stub", { onError: undefined }).onError).toBe(undefined);
  });

  test("has methods that can be called as any function can", ({ journal }) => {
    const stub = journal.stub<{ quote(plan: string): number }>("stub");
    journal.on(stub.quote).returns(9);
    expect(stub.quote.call(undefined, "pro")).toBe(9);
    expect(journal.on(stub.quote).calls).toMatchObject([{ method: "quote", args: ["pro"] }]);
  });

  test("needs a string for its name", ({ journal }) => {
    expect(() => journal.stub({} as never)).toThrow("A port needs a name");
  });
});

describe("a scripted answer", () => {
  test("is a promise from resolves, rejects and an async function, even on a bare stub", async ({
    journal,
  }) => {
    const { get } = journal.stub<{ get(): Promise<number> }>("stub");
    journal.on(get).resolves(1, { times: 1 }).rejects("no", { times: 1 });
    journal.on(get).answers(async () => 3);
    const getting = [get(), get(), get()];
    expect(journal.calls.map(({ outcome }) => outcome)).toEqual([undefined, undefined, undefined]);
    expect(await Promise.all(getting.map((each) => each.catch(String)))).toEqual([1, "no", 3]);
  });

  test("is refused for what is no method, without printing its contents", ({ journal }) => {
    expect(() => journal.on(undefined as never)).toThrow("and was given undefined.");
    expect(() => journal.on({ password: "hunter22" } as never)).toThrow("and was given [Object].");
  });
});

test("journal.calls is one list until there is another call, and an old list does not grow", ({
  journal,
}) => {
  const ping = journal.record("ping", () => {});
  ping();
  const before = journal.calls;
  expect(journal.calls).toBe(before);
  ping();
  expect([before.length, journal.calls.length]).toEqual([1, 2]);
});

test("an argument is journaled as it was, beside arguments that are not objects", ({ journal }) => {
  journal.record("clear", (_name: string, list: number[]) => list.pop())("a", [1]);
  expect(journal.calls[0]?.args).toEqual(["a", [1]]);
});

describe("a recorded method", () => {
  test("is found in a group that holds data too", ({ journal }) => {
    journal.record("sdk", { users: { version: 1, list: () => {} } }).users.list();
    expect(journal.timeline()).toBe("+0ms  sdk.users.list()");
  });

  test("runs on its own object, so the calls that it makes there are not journaled", ({ journal }) => {
    const target = {
      inner: () => 1,
      outer() {
        return this.inner();
      },
    };
    journal.record("port", target).outer();
    expect(journal.timeline()).toBe("+0ms  port.outer() → 1");
  });

  test("of a stub that is given an instance keeps its private fields", ({ journal }) => {
    class Counter {
      #count = 0;
      next() {
        return ++this.#count;
      }
    }
    expect(journal.stub<Counter>("counter", new Counter()).next()).toBe(1);
  });

  test("that hands itself to a callback gets its other arguments untouched", ({ journal }) => {
    const target = {
      transaction(work: ((db: unknown) => void) | undefined, onError: () => void, name: string) {
        if (work) work(this);
        return { work: typeof work, onError, name };
      },
    };
    const db = journal.record("db", target);
    const onError = () => {};
    const given: unknown[] = [];
    expect(db.transaction((tx) => given.push(tx), onError, "a")).toEqual({
      work: "function",
      onError,
      name: "a",
    });
    expect([given[0] === db, db.transaction(undefined, onError, "b").work]).toEqual([true, "undefined"]);
  });

  test("gets the very callback that it is given, wherever that stands", ({ journal }) => {
    const listeners = new Set<unknown>();
    const events = journal.record("events", {
      on: (_name: string, listener: () => void) => listeners.add(listener),
    });
    const listener = () => {};
    events.on("end", listener);
    expect(listeners.has(listener)).toBe(true);
  });

  test("on a function has that function as this, and the function may be its own default", ({ journal }) => {
    const request = Object.assign(() => {}, {
      base: "https://api.test",
      url(path: string) {
        return this.base + path;
      },
    });
    const recorded = journal.record("request", Object.assign(request, { default: request }));
    expect([recorded.url("/a"), recorded.default]).toEqual(["https://api.test/a", recorded]);
  });

  test("that is synchronous on a real port does not hold time", ({ journal }) => {
    journal.record("db", { size: () => 1 }, { real: true }).size();
    expect(engineOf(journal)!.time.holds.size).toBe(0);
  });

  test("that is async has returned a promise, as Vitest's mocks say", async ({ journal }) => {
    const load = vi.mocked(journal.record("load", async () => {}));
    await load();
    expect(load.mock.results).toEqual([{ type: "return", value: expect.any(Promise) }]);
  });

  test("that wraps a mock has none of the mock's controls", ({ journal }) => {
    expect(() => journal.record("port", vi.fn()).mockReturnValue(1)).toThrow("port is not a Vitest mock");
  });
});

test("a script refuses an unknown option beside a known one", ({ journal }) => {
  const { get } = journal.stub<{ get(): number }>("stub");
  expect(() => journal.on(get).returns(1, { times: 1, once: true } as never)).toThrow('cannot have "once"');
});

test("a stub's method that fails after its effect still throws synchronously", ({ journal }) => {
  const { get } = journal.stub<{ get(): number }>("stub");
  journal.on(get).throws(new Error("lost"), { afterEffect: true });
  expect(get).toThrow("lost");
});

test("a stub's group is a function to any check, and may have methods named like a function's parts", ({
  journal,
}) => {
  const { group } = journal.stub<Anything>("stub");
  expect(Object.prototype.toString.call(group)).toBe("[object Function]");
  expect([group.recalls, group.callsToday, group.strengthen].map((member) => typeof member)).toEqual(
    Array(3).fill("function"),
  );
  expect(journal.takeProblems()).toHaveLength(3);
});

test("keeps a result as it was, but not the client's own parts that it points at", () => {
  class Session {
    pages = ["a"];
  }
  class Query {
    columns = ["id"];
    session;
    constructor(session: Session) {
      this.session = session;
    }
  }
  class Client {
    session = new Session();
    select() {
      return new Query(this.session);
    }
  }
  const { journal } = createFakePorts();
  const client = new Client();
  journal.record("db", client).select().columns.push("name");
  client.session.pages.push("b");
  expect(journal.calls[0]!.outcome).toEqual({
    ok: true,
    value: { columns: ["id"], session: { pages: ["a", "b"] } },
  });
});
