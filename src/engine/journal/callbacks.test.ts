import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import type { Fn } from "../values/objects.js";
import { isLentConnection, isPlatformMethod, isSameClient } from "./callbacks.js";

class Queries extends EventEmitter {
  query() {}
}
class Pool extends Queries {
  end() {}
}
class Connection extends EventEmitter {
  query() {}
  release() {}
}
class Cursor extends EventEmitter {
  read() {}
}
class Row {
  query() {}
}
const [pool, sql, proxy] = [new Pool(), () => {}, new Proxy({}, {})];

test.for<[string, boolean, unknown, object]>([
  ["a function, from a function,", true, () => {}, sql],
  ["a function, from an object,", false, () => {}, pool],
  ["a literal, from a function,", false, { call() {} }, sql],
  ["a proxy, from a proxy,", true, new Proxy({}, {}), proxy],
  ["a proxy, from an instance,", false, proxy, pool],
  ["data, from a proxy,", false, {}, proxy],
  ["an instance of a class in common", true, new Queries(), pool],
  ["another emitter", false, new Cursor(), pool],
  ["an instance, from a literal,", false, new Row(), { query() {} }],
  ["an instance, from an object with no prototype,", false, new Row(), Object.create(null)],
  ["a literal with one of its methods", true, { id: 1, query() {} }, pool],
  ["a literal with other methods", false, { commit() {} }, pool],
  ["a literal with data of the same name", false, { query: "select 1" }, pool],
  ["null", false, null, pool],
])("%s that a callback is handed is the client again: %s", ([, isSame, value, client]) => {
  expect(isSameClient(value, client)).toBe(isSame);
});

test.for<[string, boolean, unknown, object]>([
  ["a function, from a function,", true, () => {}, sql],
  ["a function, from an object,", false, () => {}, pool],
  ["a live thing with one of its methods", true, new Connection(), pool],
  ["a live thing with other methods", false, new Cursor(), pool],
  ["data with one of its methods", false, new Row(), pool],
  ["a stream with one of its methods", false, new PassThrough(), pool],
])("%s that a client gives is a lent connection: %s", ([, isLent, value, client]) => {
  expect(isLentConnection(value, client)).toBe(isLent);
});

test.for<[string, boolean, unknown, unknown]>([
  ["a Map's set", true, Map.prototype.set, new Map()],
  ["an emitter's on", true, pool.on, pool],
  ["an instance's own", false, pool.query, pool],
  ["a literal's on", false, function on() {}, {}],
  ["a detached function", false, sql, undefined],
])("%s is a method of the platform: %s", ([, isPlatforms, fn, self]) => {
  expect(isPlatformMethod(fn as Fn, self)).toBe(isPlatforms);
});
