import { AsyncResource } from "node:async_hooks";
import { expect, onTestFinished, test } from "vitest";
import { runInScope } from "../../scope/storage.js";
import { blindSpots, lookupListeners, type RealTimer, timerListeners, timers } from "./async-resources.js";
import { hasTouchedReal } from "./origin.js";
import { openRealTimer } from "./real-timer.fixture.js";
import { RealWork } from "./real-work.js";

/** Announces itself as one of Node's requests would, and does nothing. */
class Request extends AsyncResource {
  get hostname() {
    return "localhost";
  }
}

function started(type: string, fields = {}) {
  const host = { ports: {} };
  const work = new RealWork(host, 0);
  const request = runInScope({ parent: undefined, host, isReal: false }, () => new Request(type));
  const callBack = () => request.runInAsyncScope(() => {});
  Object.assign(request, fields);
  onTestFinished(callBack);
  return { host, request, callBack, busy: () => work.look().busy.map(({ name }) => name) };
}

const oncomplete = () => {};

test.for([
  ["FSREQCALLBACK", "fs", { oncomplete }],
  ["FSREQPROMISE", "fs", {}],
  ["FILEHANDLECLOSEREQ", "fs", {}],
  ["GETNAMEINFOREQWRAP", "dns", { oncomplete }],
  ["QUERYWRAP", "dns", { oncomplete }],
  ["FUTUREREQUEST", "crypto", { ondone: oncomplete }],
] as const)("a request of the type %s is %s work until it has called back", ([type, name, fields]) => {
  const { host, busy, callBack } = started(type, fields);
  expect([busy(), hasTouchedReal(host)]).toEqual([[name], true]);
  callBack();
  expect(busy()).toEqual([]);
});

test.for([
  ["HTTPCLIENTREQUEST", { oncomplete }],
  ["TCPWRAP", { oncomplete }],
  ["FSREQCALLBACK", {}],
] as const)("a resource of the type %s with %o is no work", ([type, fields]) => {
  expect(started(type, fields).busy()).toEqual([]);
});

test("an immediate is work that always ends in the same order", () => {
  const { host, busy } = started("Immediate");
  expect([busy(), hasTouchedReal(host)]).toEqual([["setImmediate"], false]);
});

test("only a lookup by the system is told of, by its name", () => {
  const names: string[] = [];
  const listener = (name: string) => names.push(name);
  lookupListeners.add(listener);
  for (const type of ["GETADDRINFOREQWRAP", "GETNAMEINFOREQWRAP"]) started(type);
  lookupListeners.delete(listener);
  expect(names).toEqual(["localhost"]);
});

test("a timer is told of just before it fires, and no other resource is", () => {
  const [timer, other] = [started("OTHER"), started("OTHER")];
  onTestFinished(openRealTimer());
  const [known, heard] = [timers.list().at(-1)!, [] as RealTimer[]];
  const listener = (firing: RealTimer) => heard.push(firing);
  timers.add(timer.request.asyncId(), known);
  timerListeners.firing.add(listener);
  other.callBack();
  timer.callBack();
  timerListeners.firing.delete(listener);
  expect(heard.map(({ ms, isInterval, hasRef }) => [ms, isInterval, hasRef])).toEqual([
    [60_000, false, true],
  ]);
});

test("this runtime hides no kind of work", () => {
  started("OTHER");
  expect(blindSpots()).toEqual([]);
});
