import { P } from "ts-pattern";
import { describe, expect, test } from "../../vitest/index.js";
import type { Problem } from "../pipeline/problems.js";
import { callSite } from "../text/call-site.js";

interface Session {
  isAdmin: boolean;
  baseUrl: string;
  user: { id: number; can(action: string): boolean };
  end(): void;
}

interface Users {
  find(id: string, options?: { deep: boolean }): Promise<string>;
}

describe("data that was not given", () => {
  test("is a problem once it has been read, at the line that read it", ({ journal }) => {
    const session = journal.stub.partial<Session>("session", { user: { can: () => false } });
    void [session.isAdmin, session.user.id];
    expect(journal.takeProblems()).toMatchObject([
      {
        kind: "not-given",
        message: expect.stringContaining("session.isAdmin was read and never called"),
        stack: expect.stringContaining("stub.test.ts"),
      },
      { message: expect.stringContaining("session.user.id was read") },
    ]);
  });

  test("is still a problem after it has been handed to a method", ({ journal }) => {
    const session = journal.stub.partial<Session>("session");
    journal.record("log", (_value: boolean) => {})(session.isAdmin);
    expect(journal.takeProblems()).toMatchObject([{ kind: "not-given" }]);
  });

  test("is also what the code reads from a scripted promise that it did not await", async ({ journal }) => {
    const { find } = journal.stub<Users>("users");
    journal.on(find).resolves("Ada");
    void Reflect.get(find("1"), "isAdmin");
    await journal.settled();
    expect(journal.takeProblems()).toMatchObject([
      { message: expect.stringContaining("read .isAdmin from the promise") },
    ]);
  });

  test("throws when it is coerced", ({ journal }) => {
    const session = journal.stub.partial<Session>("session");
    expect(() => `${session.baseUrl}/users`).toThrow("session.baseUrl was used as text or a number");
    expect(() => session.user.id + 1).toThrow("session.user.id was used as text or a number");
    expect(journal.takeProblems()).toHaveLength(2);
  });

  test("is not a method that the test scripts or asserts on", ({ journal }) => {
    const { end, user } = journal.stub.partial<Session>("session");
    journal.on(user.can).returns(true);
    expect(end).not.toHaveBeenCalled();
    expect(journal.takeProblems()).toEqual([]);
  });
});

test("a spread stub keeps its given and scripted members", ({ journal }) => {
  const session = journal.stub.partial<Session>("session", { isAdmin: false });
  journal.on(session.user.can).returns(true);
  const copy = { ...session };
  expect([Object.keys(copy), copy.user.can("read"), "end" in session]).toEqual([
    ["isAdmin", "user"],
    true,
    false,
  ]);
});

test("a stub's members may have the names of a function's and a spy's parts", ({ journal }) => {
  const phone = journal.stub<{
    call(to: string): number;
    name(): string;
    voice: { calls: { create(): number } };
  }>("phone");
  journal.on(phone.call).returns(1);
  journal.on(phone.name).returns("desk");
  journal.on(phone.voice.calls.create).returns(2);
  expect([phone.call("ada"), phone.name(), phone.voice.calls.create()]).toEqual([1, "desk", 2]);
  expect(phone.voice.calls.create).toHaveBeenCalledTimes(1);
});

test("a function can be stubbed, with or without a body", async ({ journal }) => {
  const [find, double] = [
    journal.stub<Users["find"]>("find"),
    journal.stub<(n: number) => number>("double", (n) => n * 2),
  ];
  journal.on(find).resolves("Ada");
  expect([await find.call(undefined, "1"), double(2)]).toEqual(["Ada", 4]);
  expect(journal.timeline()).toBe('+0ms  find("1") → "Ada"\n+0ms  double(2) → 4');
});

test("a class can be stubbed, and its instances share their scripts", async ({ journal }) => {
  const Client = journal.stub<{ new (key: string): Users; prototype: Users }>("Client");
  journal.on(Client.prototype.find).resolves("Ada");
  const client = new Client("k");
  expect([await client.find("1"), client instanceof Client, {} instanceof Client]).toEqual([
    "Ada",
    true,
    false,
  ]);
  expect(Client).toHaveBeenCalledWith("k");
});

describe("when", () => {
  test("answers by argument, ahead of a later script with none", async ({ journal }) => {
    const { find } = journal.stub<Users>("users");
    journal.on(find).when("1").resolves("Ada");
    journal
      .on(find)
      .when(P.string.startsWith("2"), { deep: expect.any(Boolean) })
      .resolves("deep");
    journal.on(find).resolves("anyone");
    const found = [
      find("1"),
      find("1", undefined),
      find("1", { deep: true }),
      find("22", { deep: false }),
      find("22"),
    ];
    expect(await Promise.all(found)).toEqual(["Ada", "Ada", "anyone", "deep", "anyone"]);
    expect(journal.on(find).when("1").calls).toHaveLength(2);
  });

  test("uses a list up in order, before any standing answer, and then takes the latest", async ({
    journal,
  }) => {
    const { find } = journal.stub<Users>("users");
    journal.on(find).when("1").resolves("first", { times: 1 });
    journal.on(find).when("1").resolves("second", { times: 1 }).resolves("earlier");
    journal.on(find).when(expect.any(String)).resolves("later");
    expect([await find("1"), await find("1"), await find("1")]).toEqual(["first", "second", "later"]);
  });

  test("keeps its arguments as they were", ({ journal }) => {
    const page = journal.stub<(query: { page: number }) => string>("page");
    const query = { page: 1 };
    journal.on(page).when(query).returns("first");
    query.page = 2;
    expect(page({ page: 1 })).toBe("first");
  });

  test("narrows delays and holds too", async ({ journal, clock }) => {
    const users = journal.record<Users>("users", { find: async (id) => id });
    journal.on(users.find).when("slow").delays(500);
    const held = journal.on(users.find).when("held").holds();
    await clock.run(() => users.find("quick"));
    await clock.run(() => users.find("slow"));
    const finding = users.find("held");
    expect([(await held.arrived).args, clock.monotonic()]).toEqual([["held"], 500]);
    held.release();
    await finding;
  });

  test("is named when a call matches none, or a list is left", ({ journal }) => {
    const { find } = journal.stub<Users>("users");
    journal.on(find).when("1").resolves("Ada", { times: 1 });
    expect(() => find("2")).toThrow('users.find("2") has no answer. There are answers for users.find("1").');
    expect(journal.takeProblems()[1]?.message).toContain('users.find("1") has 1 scripted answer left');
  });
});

test("any failed assertion in an answer is a problem", async ({ journal, email }) => {
  const { find } = journal.stub<Users>("users");
  journal
    .on(find)
    .answers(() =>
      Promise.resolve().then(() => expect(email).toHaveSent([{ to: "a@example.com" }]) as never),
    );
  await find("1").catch(() => {});
  expect(journal.takeProblems()).toMatchObject([{ kind: "threw" }]);
});

test("a call that is scripted never to answer is no missing await", async ({ journal, clock }) => {
  const { find } = journal.stub<Users>("users");
  journal.on(find).delays(Infinity);
  await clock.run(() => Promise.race([find("1"), clock.sleep(5000)]));
  await journal.settled();
  expect(journal.takeProblems()).toEqual([]);
});

test("settled moves time until work that nobody awaits has ended", async ({ journal, clock, email }) => {
  void clock.sleep(1000).then(() => email.send({ to: "ada@example.com" }));
  clock.setInterval(() => {}, 5000);
  await journal.settled();
  expect([email.sent.length, clock.monotonic()]).toEqual([1, 1000]);
});

test("data that a stub was not given is reported at the line that read it", ({ journal }) => {
  void journal.stub.partial<{ isAdmin: boolean }>("session").isAdmin;
  const [{ message, stack }] = journal.takeProblems() as [Problem];
  expect(stack?.split("\n")[0]).toBe(`Problem: ${message}`);
  expect(callSite(stack)).toMatch(/stub\.test\.ts:\d+:\d+$/);
});

test("a condition on a function matches that function, and no other with the same text", ({ journal }) => {
  const [first, second] = [() => {}, () => {}];
  const on = journal.stub<(listener: () => void) => string>("on");
  journal.on(on).returns("other").when(first).returns("first");
  expect([on(first), on(second)]).toEqual(["first", "other"]);
});

test("a mistaken script or option says what was wanted", ({ journal }) => {
  expect(() => journal.on(journal.stub<() => number>("count")).answers(7 as never)).toThrow(
    "count: answers() takes a function. For a value, use returns() or resolves().",
  );
  expect(() => journal.timeline({ limit: -1 })).toThrow("The options of journal.timeline");
});
