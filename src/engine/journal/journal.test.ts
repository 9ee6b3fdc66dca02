import { inspect } from "node:util";
import { expectTypeOf, vi } from "vitest";
import { createFakePorts } from "../../fakes/index.js";
import { describe, expect, test } from "../../vitest/index.js";

class Repo {
  readonly #rows = new Map<string, unknown>();
  label = "repo";

  get size() {
    return this.#rows.size;
  }
  has(id: string) {
    return this.#rows.has(id);
  }
  async save(id: string, row: unknown) {
    this.#rows.set(id, structuredClone(row));
  }
  async find<T>(id: string): Promise<T | undefined> {
    return this.#rows.get(id) as T;
  }
  named(label: string) {
    this.label = label;
    return this;
  }
  parse(text: string): number;
  parse(texts: string[]): number[];
  parse(input: string | string[]) {
    return Array.isArray(input) ? input.map(Number) : Number(input);
  }
  *[Symbol.iterator]() {
    yield* this.#rows.keys();
  }
}

interface Billing {
  quote(plan: string): number;
  charge(cents: number, options?: { signal?: AbortSignal }): Promise<{ id: string }>;
  customers: { find(id: string): Promise<string>; remove(id: string): Promise<void> };
}

const messages = (problems: Error[]) => problems.map(({ message }) => message);

describe("record", () => {
  test("keeps private fields, getters, setters, iteration and the class", async ({ journal }) => {
    const target = new Repo();
    const repo = journal.record("repo", target);
    await repo.save("a", 1);
    repo.label = "changed";
    expect([repo.size, repo.has("a"), [...repo], target.label]).toEqual([1, true, ["a"], "changed"]);
    expect([repo instanceof Repo, repo.constructor, Object.keys(repo), "save" in repo]).toEqual([
      true,
      Repo,
      ["label"],
      true,
    ]);
  });

  test("keeps generics and overloads", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    expectTypeOf(await repo.find<Date>("a")).toEqualTypeOf<Date | undefined>();
    expectTypeOf(journal.on(repo.parse).calls[0]?.args).toEqualTypeOf<[string] | [string[]] | undefined>();
    journal.on(repo.parse).returns(7, { times: 1 }).returns([8], { times: 1 });
    expect([repo.parse("1"), repo.parse(["1"]), repo.parse(["2"])]).toEqual([7, [8], [2]]);
  });

  test("journals arguments, outcome and times", async ({ journal, clock }) => {
    const repo = journal.record("repo", new Repo());
    clock.set(1000);
    journal.on(repo.find).delays(5);
    await clock.run(() => repo.find("a"));
    expect(journal.calls).toEqual([
      {
        port: "repo",
        method: "find",
        args: ["a"],
        outcome: { ok: true, value: undefined },
        startedAt: 1000,
        endedAt: 1005,
      },
    ]);
  });

  test("journals an error and lets it through", async ({ journal }) => {
    const error = new Error("no");
    const port = journal.record("port", {
      sync: () => JSON.parse("{"),
      promise: () => Promise.reject(error),
    });
    expect(port.sync).toThrow(SyntaxError);
    await expect(port.promise()).rejects.toBe(error);
    expect(journal.calls.map(({ outcome }) => outcome)).toEqual([
      { ok: false, error: expect.any(SyntaxError) },
      { ok: false, error },
    ]);
  });

  test("gives methods that keep their identity, and that lose their this when detached, as bare ones do", ({
    journal,
  }) => {
    const repo = journal.record("repo", new Repo());
    const { has } = repo;
    expect(has).toBe(repo.has);
    expect(() => has("a")).toThrow(TypeError);
  });

  test("records a chain of calls that return this", ({ journal }) => {
    journal.record("repo", new Repo()).named("a").has("x");
    expect(journal.timeline()).toBe('+0ms  repo.named("a") → [repo]\n+0ms  repo.has("x") → false');
  });

  test("records a frozen object, a group of methods, a spread copy and a plain function", ({ journal }) => {
    const sdk = journal.record("sdk", Object.freeze({ ping: () => 1, v1: { users: { count: () => 2 } } }));
    const double = journal.record("double", (n: number) => n * 2);
    const copy = { ...sdk };
    expect([copy.ping(), sdk.v1.users.count(), double(4)]).toEqual([1, 2, 8]);
    expect(journal.timeline()).toBe(
      "+0ms  sdk.ping() → 1\n+0ms  sdk.v1.users.count() → 2\n+0ms  double(4) → 8",
    );
  });

  test("leaves data and error classes on the object as they are", ({ journal }) => {
    const target = { settings: { retries: 3 }, Failure: class extends Error {} };
    const port = journal.record("port", target);
    expect([port.settings === target.settings, port.Failure === target.Failure]).toEqual([true, true]);
  });

  test("follows a method that is replaced", ({ journal }) => {
    const port = journal.record("port", { value: (): number => 1 });
    port.value();
    port.value = () => 2;
    expect([port.value(), journal.calls.length]).toEqual([2, 2]);
  });

  test("hands over a promise that has methods of its own", async ({ journal }) => {
    const promise = Object.assign(Promise.resolve(1), { cancel: () => {} });
    expect(journal.record("sdk", { get: () => promise }).get()).toBe(promise);
    await promise;
    expect(journal.calls[0]?.outcome).toEqual({ ok: true, value: 1 });
  });

  test("refuses a missing name or target", ({ journal }) => {
    expect(() => journal.record("", {})).toThrow("A port needs a name");
    expect(() => journal.record("repo", undefined as never)).toThrow(
      "takes an object or a function, and was given undefined",
    );
  });
});

describe("an async call", () => {
  test("starts at once and answers on a later turn, so a missing await shows", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    const saving = repo.save("a", 1);
    for (let microtask = 0; microtask < 100; microtask++) await undefined;
    expect(repo.has("a")).toBe(true);
    expect(() => journal.verify()).toThrow('repo.save("a", 1) is still in flight. An `await` is missing');
    await saving;
    expect(repo.has("a")).toBe(true);
  });

  test("keeps a list that the caller empties at once, in the record and in the effect", async ({
    journal,
  }) => {
    const repo = journal.record("repo", new Repo());
    const batch = [1, 2];
    const saving = repo.save("a", batch);
    batch.length = 0;
    await saving;
    expect([journal.calls[0]?.args, await repo.find("a")]).toEqual([
      ["a", [1, 2]],
      [1, 2],
    ]);
  });

  test("gets the caller's own object, even when an earlier call has changed it", async ({ journal }) => {
    const port = journal.record("port", {
      add: async (sum: { total: number }, n: number) => (sum.total += n),
    });
    const sum = { total: 0 };
    await Promise.all([port.add(sum, 1), port.add(sum, 2)]);
    expect(sum).toEqual({ total: 3 });
  });

  test("is recorded with its result as it was", async ({ journal }) => {
    const rows = [1];
    (await journal.record("repo", { all: async () => rows }).all()).push(2);
    expect(journal.calls[0]?.outcome).toEqual({ ok: true, value: [1] });
  });

  test("on a real port starts at once and holds time", async ({ journal, clock }) => {
    const { port1, port2 } = new MessageChannel();
    const query = async () => {
      port2.postMessage("row");
      return new Promise((resolve) => port1.once("message", resolve));
    };
    const db = journal.record("db", { query }, { real: true });
    expect(await clock.run(() => Promise.race([db.query(), clock.sleep(1)]))).toBe("row");
    port1.close();
  });
});

describe("stub", () => {
  test("answers with what it is given or scripted", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing", {
      quote: () => 900,
      customers: { find: async (id) => id },
    });
    journal.on(billing.charge).resolves({ id: "r1" });
    journal.on(billing.customers.remove).resolves();
    const results = [
      billing.quote("pro"),
      await billing.charge(1),
      await billing.customers.find("c"),
      await billing.customers.remove("c"),
    ];
    expect(results).toEqual([900, { id: "r1" }, "c", undefined]);
  });

  test("makes a group of methods that it was not given", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.customers.find).resolves("Ada");
    await billing.customers.find("c");
    expect(journal.timeline()).toBe('+0ms  billing.customers.find("c") → "Ada"');
  });

  test("makes an unscripted call a problem, even if the code catches everything", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    await (async () => billing.charge(5))().catch(() => {});
    const message =
      "billing.charge(5) has no answer. Script one with journal.on(billing.charge).resolves(…) or .returns(…), or give the method to journal.stub or journal.provide.";
    expect(() => journal.verify()).toThrow(`The fakes saw 1 problem:\n- ${message}`);
    expect(journal.takeProblems()).toMatchObject([{ kind: "unscripted", message }]);
  });

  test("rejects when its script runs out", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.charge).resolves({ id: "r1" }, { times: 1 });
    await billing.charge(1);
    await expect(billing.charge(2)).rejects.toThrow(
      "billing.charge(2) came after its script of 1 answer ran out.",
    );
    expect(journal.takeProblems()).toMatchObject([{ kind: "exhausted" }]);
  });

  test("is not thenable, and printing or comparing it records nothing", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    expect(await Promise.resolve(billing)).toBe(billing);
    expect([inspect(billing), JSON.stringify(billing), `${billing}`]).toEqual([
      "[Function: billing]",
      undefined,
      "[billing]",
    ]);
    expect(() => expect({ billing }).toEqual(1)).toThrow("to deeply equal 1");
    expect(billing).toMatchInlineSnapshot(`[MockFunction billing]`);
    expect(journal.calls).toEqual([]);
  });

  test("keeps its identity as another call's argument", ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    journal.record("use", (_billing: Billing) => {})(billing);
    expect(journal.calls[0]?.args[0]).toBe(billing);
  });
});

describe("on", () => {
  test("uses up counted answers in order, then the standing one", ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.quote).returns(0).returns(1, { times: 2 }).returns(9).returns(2, { times: 1 });
    expect(["a", "b", "c", "d", "e"].map((plan) => billing.quote(plan))).toEqual([1, 1, 2, 9, 9]);
  });

  test("rejects in place of the effect, or after it", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    const error = new Error("lost");
    journal.on(repo.save).rejects(error, { times: 1 }).rejects(error, { times: 1, afterEffect: true });
    await expect(repo.save("before", 1)).rejects.toBe(error);
    await expect(repo.save("after", 1)).rejects.toBe(error);
    expect([...repo]).toEqual(["after"]);
  });

  test("throws synchronously, in place of the effect or after it", ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    journal
      .on(repo.named)
      .throws(new Error("no"), { times: 1, afterEffect: true })
      .throws(new Error("never"));
    expect(() => repo.named("after")).toThrow("no");
    expect(() => repo.named("before")).toThrow("never");
    expect(repo.label).toBe("after");
  });

  test("computes an answer from the arguments", async ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.quote).answers((plan) => plan.length);
    journal.on(billing.charge).answers(async (cents) => ({ id: `r${cents}` }));
    expect([billing.quote("pro"), await billing.charge(5)]).toEqual([3, { id: "r5" }]);
  });

  test("delays before the effect, or after it", async ({ journal, clock }) => {
    const repo = journal.record("repo", new Repo());
    journal.on(repo.save).delays(100, { times: 1 }).delays(100, { afterEffect: true });
    const saving = Promise.all([repo.save("before", 1), repo.save("after", 1)]);
    await clock.advance(99);
    expect([[...repo], journal.calls.map(({ outcome }) => outcome)]).toEqual([
      ["after"],
      [undefined, undefined],
    ]);
    await clock.advance(1);
    await saving;
  });

  test("cuts a delay short when the call's signal aborts", async ({ journal, clock }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.charge).delays(5000).resolves({ id: "late" });
    await expect(clock.run(() => billing.charge(1, { signal: clock.timeout(2000) }))).rejects.toMatchObject({
      name: "TimeoutError",
    });
    expect([clock.monotonic(), clock.pending]).toEqual([2000, []]);
  });

  test("holds the next call until it is released", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    const held = journal.on(repo.save).holds();
    const first = repo.save("first", 1);
    expect((await held.arrived).args).toEqual(["first", 1]);
    await repo.save("second", 1);
    expect(journal.timeline()).toBe('+0ms  repo.save("first", 1) … held\n+0ms  repo.save("second", 1)');
    held.release();
    await first;
    expect([...repo]).toEqual(["second", "first"]);
  });

  test("holds an answer after its effect", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    const held = journal.on(repo.find).holds({ afterEffect: true });
    const stale = repo.find("a");
    await held.arrived;
    await repo.save("a", 1);
    held.release();
    expect(await stale).toBe(undefined);
  });

  test("ends a hold when the call's signal aborts", async ({ journal, clock }) => {
    const billing = journal.stub<Billing>("billing");
    journal.on(billing.charge).holds();
    await expect(clock.run(() => billing.charge(1, { signal: clock.timeout(5) }))).rejects.toMatchObject({
      name: "TimeoutError",
    });
  });

  test("is typed by the method", ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    expectTypeOf(journal.on(billing.quote)).not.toHaveProperty("resolves");
    expectTypeOf(journal.on(billing.charge)).not.toHaveProperty("returns");
    expectTypeOf(journal.on(billing.charge).resolves).parameter(0).toEqualTypeOf<{ id: string }>();
    expectTypeOf(journal.on(billing.quote).calls[0]?.args).toEqualTypeOf<[string] | undefined>();
    // @ts-expect-error A quote is a number.
    journal.on(billing.quote).returns("9");
    // @ts-expect-error A receipt has an id.
    journal.on(billing.charge).resolves({});
    expect(billing.quote("pro")).toBe("9");
  });

  test("refuses what it cannot script", ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    expect(() => journal.on(new Repo().has)).toThrow("was given [Function: has]. Record the object first");
    expect(() => createFakePorts().journal.on(billing.quote)).toThrow(
      "billing.quote belongs to another journal.",
    );
    expect(() => journal.on(billing.quote).returns(1, { times: 0 })).toThrow(
      "`times` must be a whole number from 1, and is 0",
    );
    expect(() => journal.on(billing.charge).delays(-1)).toThrow("delays() takes milliseconds from 0");
  });
});

describe("verify", () => {
  test("reports every leftover at once, and takeProblems clears them", async ({ journal }) => {
    const repo = journal.record("repo", new Repo());
    journal.on(repo.has).returns(true, { times: 3 });
    repo.has("a");
    journal.on(repo.find).holds();
    const held = journal.on(repo.save).holds();
    void repo.save("a", 1);
    await held.arrived;
    expect(() => journal.verify()).toThrow("The fakes saw 3 problems:");
    expect(messages(journal.takeProblems())).toEqual([
      expect.stringContaining("repo.has has 2 scripted answers left, of 3."),
      expect.stringContaining("repo.find has 1 scripted hold left, of 1."),
      'repo.save("a", 1) is held and was never released. Call release() on what holds() gave.',
    ]);
    expect(journal.takeProblems()).toEqual([]);
  });

  test("does not mind a pending sleep or an unused standing answer", ({ journal, clock }) => {
    void clock.sleep(1000);
    journal.on(journal.stub<Billing>("billing").quote).returns(1);
    expect(journal.takeProblems()).toEqual([]);
  });

  test("counts repeats and cuts a long list", ({ journal }) => {
    const billing = journal.stub<Billing>("billing");
    for (const plan of "aabcdefghijkl") expect(() => billing.quote(plan)).toThrow("has no answer");
    expect(() => journal.verify()).toThrow(
      /13 problems:\n- billing\.quote\("a"\).* \(2 times\)\n(?:- billing.*\n){9}- and 2 more$/,
    );
    journal.takeProblems();
  });
});

test("Vitest's mock matchers work on recorded methods", async ({ journal }) => {
  const repo = journal.record("repo", new Repo());
  journal.on(repo.find).resolves("row", { times: 1 }).rejects(new Error("gone"));
  repo.has("a");
  await repo.find("a");
  await repo.find("b").catch(() => {});
  expect(repo.has).toHaveBeenCalledExactlyOnceWith("a");
  expect(repo.has).toHaveReturnedWith(false);
  expect(repo.has).toHaveBeenCalledBefore(vi.mocked(repo.find));
  expect(repo.find).toHaveBeenLastCalledWith("b");
  expect(repo.find).toHaveReturnedTimes(2);
  expect(repo.find).toHaveResolvedTimes(1);
  expect(repo.find).toHaveResolvedWith("row");
  expect(() => expect(repo.save).toHaveBeenCalled()).toThrow(
    'expected "repo.save" to be called at least once',
  );
});
