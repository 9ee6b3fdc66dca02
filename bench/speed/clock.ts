import { type Act, list, same, type Workloads } from "../workload.ts";

interface Time {
  sleep(ms: number): Promise<void>;
  now(): number;
  run(program: () => Promise<unknown>): Promise<unknown>;
}

async function ours(): Promise<Time> {
  return (await import("stillport/fakes")).createFakePorts({ now: 0 }).clock;
}

async function theirs(): Promise<Time> {
  const clock = (await import("@sinonjs/fake-timers")).createClock(0, 1_000_000);
  return {
    sleep: (ms) => new Promise((resolve) => clock.setTimeout(resolve as () => void, ms)),
    now: () => clock.now,
    run: (program) => Promise.all([program(), clock.runAllAsync()]),
  };
}

function serial(count: number, time: Time): Act {
  return async () => {
    await time.run(async () => {
      for (let index = 0; index < count; index++) await time.sleep(10);
    });
    same(time.now(), count * 10);
    return count;
  };
}

/** Each sleeper has a delay of its own, in scattered order, and must wake at just that time. */
function parallel(count: number, time: Time): Act {
  const delays = list(count, (index) => 1 + ((index * 7919) % count));
  async function sleeper(ms: number): Promise<void> {
    await time.sleep(ms);
    same(time.now(), ms);
  }
  return async () => {
    await time.run(() => Promise.all(delays.map(sleeper)));
    return count;
  };
}

export const workloads: Workloads = {
  "serial Stillport": async (count) => serial(count, await ours()),
  "serial fake-timers": async (count) => serial(count, await theirs()),
  "parallel Stillport": async (count) => parallel(count, await ours()),
  "parallel fake-timers": async (count) => parallel(count, await theirs()),
};
