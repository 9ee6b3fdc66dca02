import { describe, expect, test } from "vitest";
import { createFakePorts } from "../fakes/index.js";
import { currentScope } from "../scope/index.js";
import * as node from "./index.js";
import * as portable from "./portable.js";

const NAMES = [
  "ai",
  "clock",
  "email",
  "env",
  "fs",
  "http",
  "logger",
  "random",
  "subprocess",
  "workflow",
] as const;

describe.for(NAMES)("the built-in port %s", (name) => {
  test("is found by its name, on Node and elsewhere", () => {
    const read = () => [node[name], portable[name]].map((port) => Reflect.get(port, "mark"));
    expect(node.withPorts({ [name as string]: { mark: name } }, read)).toEqual([name, name]);
  });

  test("keeps its name from other ports", () => {
    expect(() => node.definePort(name, {})).toThrow(
      `Give yours another name, such as "app.${name}". The variable that holds it can still be called ${name}.`,
    );
  });
});

test("a changed set of fakes keeps the change, and the rest", () => {
  const ports = createFakePorts({ now: 5 });
  const { random } = createFakePorts();
  node.withPorts({ ...ports, random }, () => [node.clock.now(), node.random.uuid()]);
  expect(random.uuid).toHaveBeenCalledOnce();
  expect(ports.clock.now).toHaveBeenCalledOnce();
});

test("a scope is real only if its fakes are", () => {
  const isReal = () => node.withPorts({}, () => currentScope()!.isReal);
  expect([isReal(), node.withPorts(createFakePorts({ real: true }), isReal)]).toEqual([false, true]);
});

test("on real things, a defined port is real and recorded, and one with no implementation is a stub", () => {
  const ports = createFakePorts({ real: true });
  const lazy = node.definePort.lazy("real.lazy", () => ({ say: () => "real" }));
  const unwired = node.definePort<{ say(): string }>("real.unwired");
  node.withPorts(ports, () => {
    ports.journal.on(unwired.say).returns("stub");
    expect([lazy.say(), unwired.say()]).toEqual(["real", "stub"]);
  });
  expect(ports.journal.calls.map((call) => call.port)).toEqual(["real.lazy", "real.unwired"]);
});
