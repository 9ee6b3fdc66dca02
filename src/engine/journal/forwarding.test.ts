import { promisify } from "node:util";
import { definePort } from "../../context/index.js";
import { describe, expect, test } from "../../vitest/index.js";
import { targetOf } from "./forwarding.js";

const names = (calls: readonly { method: string }[]) => calls.map(({ method }) => method);

describe("a stand-in", () => {
  test("leads to its target, as nothing else does", ({ journal }) => {
    const target = { id: 1 };
    expect(targetOf(journal.record("port", target))).toBe(target);
    expect([target, undefined as never].map(targetOf)).toEqual([undefined, undefined]);
  });

  test("lets an heir keep its own fields, and runs getters on that", ({ journal }) => {
    const target = {
      id: 1,
      get next() {
        return this.id + 1;
      },
    };
    const heir = Object.assign(Object.create(journal.record("port", target)), { id: 5 });
    expect([heir.next, target.next]).toEqual([6, 2]);
  });

  test("for a function has its target's keys, and hides what that hides", ({ journal }) => {
    class Client {
      static region = "eu";
    }
    const port = journal.record("Client", Client);
    expect({ ...port }).toEqual({ region: "eu" });
    expect(Object.getOwnPropertyDescriptor(port, "prototype")?.value).toBe(Client.prototype);
  });

  test("takes call, apply and bind as calls of the method", ({ journal }) => {
    const add = (n: number) => n + 1;
    const stub = journal.stub<{ add: typeof add }>("stub");
    journal.on(stub.add).answers(add);
    for (const port of [journal.record("port", { add }), stub])
      expect([port.add.call(port, 1), port.add.apply(port, [2]), port.add.bind(port)(3)]).toEqual([2, 3, 4]);
    expect(names(journal.calls)).toEqual(Array(6).fill("add"));
  });

  test("records a promisified method under the method's name", async ({ journal }) => {
    const read = Object.assign(() => {}, { [promisify.custom]: async () => "text" });
    expect(await promisify(journal.record("files", { read }).read)()).toBe("text");
    expect(names(journal.calls)).toEqual(["read"]);
  });

  test("for a stub has the methods that are in use, and no others", ({ journal }) => {
    const port = journal.stub.partial<{ find(): void; save(): void; drop(): void }>("repo", {});
    for (const method of [port.find, port.save]) journal.on(method).returns();
    expect(["find", "save", "drop"].filter((key) => key in port)).toEqual(["find", "save"]);
  });

  test("for a function of which only members were provided can be listed and assigned to", ({ journal }) => {
    const port = definePort(
      "forwarded",
      Object.assign(() => {}, { region: "eu" }),
    );
    journal.provide(port, { region: "us" });
    port.region = "ap";
    expect([port.region, "region" in port, Object.keys(port)]).toEqual(["ap", true, ["region"]]);
  });
});

test("a recorded class gives a stand-in for an instance, and a built-in object bare", ({ journal }) => {
  class Client {}
  class Cache extends Map {}
  const made = [Client, Cache].map((Class) => new (journal.record(Class.name, Class))());
  expect(made.map((instance) => targetOf(instance)?.constructor)).toEqual([Client, undefined]);
});
