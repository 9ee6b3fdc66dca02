import { AsyncResource } from "node:async_hooks";
import { test as plainTest } from "vitest";
import { engineOf } from "../engine/index.js";
import { createFakePorts } from "../fakes/index.js";
import { describe, expect, test } from "../vitest/index.js";
import { clock, definePort, realOf, wirePorts, withPorts } from "./index.js";

const sms = definePort("sms", { sender: "real", send: (): string => "real" });
/** Runs a callback as anything does that is older than the test. */
const older = AsyncResource.bind((callback: () => unknown) => callback());

describe("a lost scope", () => {
  test.for<[string, () => unknown]>([
    ["sms.send", () => sms.send()],
    ["sms", () => void (sms.sender = "changed")],
    ["clock.now", () => clock.now()],
  ])("makes a use of %s a problem, and not real", ([label, call], { journal }) => {
    expect(() => older(call)).toThrow(`${label} was used outside any test's scope`);
    expect(journal.takeProblems()).toMatchObject([{ kind: "real" }]);
  });

  test("may read a constant, until the test has provided another", ({ journal }) => {
    expect(older(() => sms.sender)).toBe("real");
    journal.provide(sms, { sender: "fake" });
    expect(() => older(() => sms.sender)).toThrow("sms.sender was used outside");
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("does not construct a lazy port", ({ journal }) => {
    let made = 0;
    const costly = definePort.lazy("costly", () => ({ id: ++made }));
    expect(() => older(() => costly.id)).toThrow("costly was used outside");
    expect([made, journal.takeProblems().length]).toEqual([0, 1]);
  });

  test("is not hidden by a withPorts for something else", ({ journal }) => {
    expect(() => older(() => withPorts({ other: {} }, sms.send))).toThrow("sms.send was used outside");
    expect(journal.takeProblems()).toHaveLength(1);
  });

  test("is found again by either fix that the problem names", ({ journal, ports }) => {
    journal.on(sms.send).returns("stub");
    const bound = AsyncResource.bind(() => sms.send());
    expect([older(bound), older(() => withPorts(ports, sms.send))]).toEqual(["stub", "stub"]);
  });
});

describe("a scope that is borrowed from an earlier test", () => {
  let queue: typeof older;

  test("the first test", ({ journal }) => {
    queue = AsyncResource.bind((callback: () => unknown) => callback());
    expect(journal.calls).toEqual([]);
  });

  test("is named if the next one fails", ({ journal }) => {
    queue(() => clock.now);
    expect(engineOf(journal)!.hints()).toEqual([
      expect.stringMatching(/port clock was used in the scope of ".*the first test"/),
    ]);
  });
});

describe("names", () => {
  plainTest("two ports cannot have one", () => {
    definePort("twice", {});
    expect(() => definePort("twice", {})).toThrow('Two ports are named "twice"');
    expect(() => definePort("env", {})).toThrow("yours, and the built-in one");
  });

  test("a module may be loaded again, but one test cannot use both ports", ({ journal }) => {
    const again = definePort("sms", { sender: "again" });
    expect(again.sender).toBe("again");
    expect(() => sms.sender).toThrow('Two ports are named "sms", and this test uses both');
    expect(journal.takeProblems()).toHaveLength(1);
  });
});

plainTest.for<[() => unknown, string | RegExp]>([
  [() => definePort("", {}), "needs a name"],
  [() => definePort("a", undefined), '"a" takes an object, a function or a class, and was given undefined'],
  [() => definePort("b", "secret" as never), /was given a string\.$/],
  [() => definePort("list", []), "was given an array"],
  [() => definePort("none", null as never), "was given null"],
  [() => definePort(1 as never, {}), "needs a name"],
  [() => wirePorts(null as never), "wirePorts takes implementations by name"],
  [() => wirePorts("email" as never), "takes implementations by name"],
  [() => withPorts([] as never, () => 1), "withPorts takes implementations by name"],
  [() => withPorts({ sms: { send: null } }, sms.send), "sms.send is missing"],
  [() => realOf(sms.send), "realOf takes a port itself"],
  [() => realOf({}), "realOf takes a port itself"],
  [() => definePort("c", Promise.resolve({})), "was given a promise"],
  [() => definePort.lazy("d", {} as never), "takes a function"],
  [() => `${definePort<{ key: string }>("e").key}`, '"e" was used before it was wired'],
  [() => wirePorts({ email: null as never }), '"email" takes an object'],
  [() => wirePorts(sms as never), "takes implementations by name"],
  [() => withPorts({}, undefined as never), "and then a function"],
  [() => withPorts({ sms: {} }, sms.send), "sms.send is missing"],
  [() => createFakePorts().journal.provide({}, {}), "takes a port itself"],
  [() => createFakePorts().journal.provide(sms.send, () => ""), "takes a port itself"],
  [() => createFakePorts().journal.provide(clock, {}), "is a built-in port"],
  [() => createFakePorts().journal.provide(sms, undefined as never), "takes an object"],
  [() => createFakePorts().journal.provide(sms, {}, { reel: true } as never), 'cannot have "reel"'],
])("refuses %s", ([mistake, message]) => {
  expect(mistake).toThrow(message);
});
