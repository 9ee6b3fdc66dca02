import { describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS } from "../pipeline/limits.js";
import { jobs, type RealTimer, timerListeners, timers } from "./async-resources.js";
import { children } from "./children.js";
import { connections } from "./connections.js";
import { Holds } from "./holds.js";
import { nextInOrder, type Origin } from "./origin.js";
import { type ClockState, RealThings } from "./real-things.js";
import { describedTimer, listAsOpen, type TimerFields } from "./real-timer.fixture.js";
import { RealWork } from "./real-work.js";

const scopeOf = (host = { ports: {} }) => ({ parent: undefined, host, isReal: false });
const from = (scope?: Origin["scope"]): Origin => ({ scope, order: nextInOrder() });

function openTimer(ms: number, fields?: TimerFields) {
  const timer = describedTimer(ms, fields);
  listAsOpen(timers, timer);
  return timer;
}

function openConnection(fields: object, ...uses: Origin[]) {
  const users = new Map(uses.map((use) => [use.scope, use]));
  const connection = { name: "a reply", events: 3, isBusy: true, users, ...fields };
  listAsOpen(connections, connection);
  return connection;
}

describe("a clock's view of real work", () => {
  function watching() {
    const scope = scopeOf();
    const work = new RealWork(scope.host, 1000);
    return { scope, work, busy: () => work.look().busy.map(({ name }) => name) };
  }

  test("has its own busy children, of which only some may never end", () => {
    const { scope, work } = watching();
    const server = { ...from(scope), name: "server", isBusy: true, isFinite: false };
    for (const child of [
      server,
      { ...server, name: "script", isFinite: true },
      { ...server, isBusy: false },
      { ...server, scope: scopeOf() },
    ])
      listAsOpen(children, child);
    expect(work.look().busy).toEqual([{ name: "server", openEnded: server }, { name: "script" }]);
  });

  test("has a connection to another process, which is shared if only another test uses it", () => {
    const before = from(scopeOf());
    const { scope, work } = watching();
    const own = openConnection({}, from(scope), from(scopeOf()));
    const others = openConnection({}, from(scopeOf()));
    openConnection({}, before);
    openConnection({ isBusy: false, isOutstanding: true }, from(scope));
    openTimer(10, { scope });
    expect(work.look().busy).toEqual([
      { name: "a reply", events: 3, openEnded: own, isShared: false, isServed: false },
      { name: "a reply", events: 3, openEnded: others, isShared: true, isServed: false },
    ]);
  });

  test("has a connection to a server in this process, unless it is another test's or an older one", () => {
    const before = from();
    const { scope, busy } = watching();
    const uses = { before, own: from(scope), others: from(scopeOf()), unscoped: from() };
    for (const [name, use] of Object.entries(uses)) openConnection({ name, peer: {} }, use);
    expect(busy()).toEqual(["own", "unscoped"]);
  });

  test.for([
    [1000, true, ["a reply"]],
    [1001, true, []],
    [1000, false, []],
  ] as const)(
    "with a server's timer of %ims, and a reply awaited: %s, has %j",
    ([ms, isOutstanding, names]) => {
      const { scope, busy } = watching();
      openTimer(10, { scope });
      openConnection({ peer: {}, isBusy: false, isOutstanding }, from(scope));
      openTimer(ms, { scope });
      expect(busy()).toEqual(names);
    },
  );

  test("has what an older server starts after its first request", () => {
    const scope = scopeOf();
    openTimer(10);
    openConnection({ peer: {} }, from(scope));
    const after = openTimer(20);
    openConnection({ peer: {} }, from(scope));
    openTimer(30, { scope: scopeOf() });
    expect(new RealWork(scope.host, 1000).look().timers).toEqual([after]);
  });
});

/** A clock in the middle of a run, which notes what real things do to it. */
function running(virtualDue?: number) {
  const scope = scopeOf();
  const events: string[] = [];
  const clock = {
    elapsed: 0,
    holds: new Holds(scope.host, false, () => {}),
    timers: { first: () => virtualDue && { due: virtualDue, source: "clock.sleep" } },
    turns: { used: 0, wake: () => events.push("wake") },
  };
  const controls = {
    moveTowards: (due: number) => (events.push(`move to ${due}`), due - clock.elapsed),
    refuse: (problem: string) => events.push(problem.split(". ")[0]!),
    giveUp: (complaint: string) => events.push(complaint),
  };
  const things = new RealThings(clock as unknown as ClockState, controls, scope.host, DEFAULT_LIMITS);
  things.begin(true);
  onTestFinished(() => things.end());
  const hold = () => clock.holds.add({ label: "db.query", callbacks: 0 });
  return { scope, clock, things, events, hold };
}

function fire(timer: RealTimer) {
  for (const listener of timerListeners.firing) listener(timer);
}

describe("a clock that wants to move", () => {
  test("is told of the first real timer, unless a hold or real work keeps it waiting", () => {
    const { scope, things, hold } = running();
    const timer = openTimer(40, { scope });
    const endJob = listAsOpen(jobs, { ...from(scope), name: "fs", state: () => "busy" });
    expect([things.look(100), things.describe()]).toEqual(["waiting", ["fs", "a real timer of 40ms"]]);
    endJob();
    expect(things.look(100)).toEqual({ timer, due: 40, firesAt: 40 });
    hold();
    expect(things.look(100)).toBe("waiting");
  });

  test("spends one budget on real timers for all the runs that overlap", () => {
    const { scope, things, events } = running();
    const timer = openTimer(2000, { scope });
    const refuses = () => things.waitForTimer({ timer, firesAt: 0, due: 2000 }, 9000);
    expect(refuses()).toBe(false);
    fire(timer);
    things.begin(false);
    expect(refuses()).toBe(true);
    things.begin(true);
    expect(refuses()).toBe(false);
    expect(events.slice(2)).toEqual([
      "The clock cannot pass a real timer of 2s, and waiting for it would take more than 3s of real time",
    ]);
  });
});

describe("a real timer that fires", () => {
  test("moves time to its place, once", () => {
    const { scope, clock, events } = running();
    const timer = openTimer(40, { scope });
    fire(timer);
    clock.elapsed = 40;
    fire(timer);
    expect(events).toEqual(["wake", "move to 40", "wake"]);
  });

  test("does nothing if it is another test's, or if the run is over", () => {
    const { scope, things, events } = running();
    const own = openTimer(40, { scope });
    fire(openTimer(10, { scope: scopeOf() }));
    things.end();
    fire(own);
    expect(events).toEqual([]);
  });

  test("leaves time alone while a server in this process is answering", () => {
    const { scope, events } = running(1);
    openConnection({}, from(scope));
    openConnection({ peer: {} }, from(scope));
    fire(openTimer(40, { scope }));
    expect(events).toEqual(["wake"]);
  });

  const EARLY =
    "Time stood still for real work, so a real timer of 40ms, fired before a clock.sleep that was due earlier";

  test.for([
    [undefined, ["wake"]],
    [30, ["wake"]],
    [29, ["wake", EARLY]],
  ] as const)("at 40ms under a hold, with a virtual timer due at %s, leads to %j", ([due, expected]) => {
    const { scope, events, hold } = running(due);
    hold();
    fire(openTimer(40, { scope }));
    expect(events).toEqual(expected);
  });

  test("may not overtake a virtual timer while a reply is awaited", () => {
    const { scope, events } = running(1);
    listAsOpen(jobs, { ...from(scope), name: "fs", state: () => "busy" });
    openConnection({}, from(scope));
    fire(openTimer(40, { scope }));
    expect(events).toEqual(["wake", EARLY]);
  });

  test.for([
    [60, 0, "move to 100"],
    [61, 50, "move to 100"],
    [
      61,
      0,
      "Virtual time moved between the making of two real timers, so they fired out of order: a real timer of 50ms, came before a real timer of 100ms",
    ],
  ] as const)(
    "ahead of an older one, made %i virtual and %i real ms later",
    ([elapsed, startedAt, event]) => {
      const { scope, clock, things, events } = running();
      openTimer(100, { scope });
      things.look(Infinity);
      clock.elapsed = elapsed;
      fire(openTimer(50, { scope, startedAt }));
      expect(events).toEqual(["wake", event]);
    },
  );

  test("ahead of a younger one moves time only as far as that", () => {
    const { scope, events } = running();
    const older = openTimer(100, { scope });
    openTimer(50, { scope, startedAt: 90 });
    fire(older);
    expect(events).toEqual(["wake", "move to 50"]);
  });
});
