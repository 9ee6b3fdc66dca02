/** Leads every way of reading the time to the fake clock. Reads are not journaled: a library may make thousands. */
import { bridgedHost, type Host, route } from "./route.js";

/** How long the process seems to have run when a test starts. Never 0, which caches take for "no time stamp". */
const UPTIME_AT_START = 3_600_000;

const wallTime = ({ time }: Host): number => Math.floor(time.now);
const uptime = ({ time }: Host): number => UPTIME_AT_START + time.monotonic;
const nanoseconds = (host: Host): bigint => BigInt(Math.round(uptime(host) * 1e6));

function routeDate(): void {
  const Original = Date;
  // The original is left as it is, because test runners keep it to time themselves by.
  const Routed = function (...args: unknown[]): unknown {
    const host = args.length === 0 || !new.target ? bridgedHost() : undefined;
    if (!new.target) return host ? new Original(wallTime(host)).toString() : Original();
    const target = new.target === (Routed as unknown) ? Original : new.target;
    return Reflect.construct(Original, host ? [wallTime(host)] : args, target);
  } as DateConstructor;
  Object.defineProperties(Routed, Object.getOwnPropertyDescriptors(Original));
  route(Routed, "now", wallTime);
  Original.prototype.constructor = Routed;

  // Any other runner gets a plain value, which the mock timers of `node:test` need.
  if (!process.env.VITEST) return void (globalThis.Date = Routed);
  let current = Routed;
  Object.defineProperty(globalThis, "Date", {
    get: () => current,
    // After `vi.setSystemTime`, Vitest puts back the Date that it saw before any setup file.
    set(value: DateConstructor) {
      current = value === Original ? Routed : value;
    },
  });
}

/** Leads a getter's value through `bridged` in a bridged test. */
function routeGetter<T>(owner: object, key: string, bridged: (host: Host, original: T) => T): void {
  const { get } = Object.getOwnPropertyDescriptor(owner, key)!;
  Object.defineProperty(owner, key, {
    get(this: unknown): T {
      const host = bridgedHost();
      return host ? bridged(host, get!.call(this)) : get!.call(this);
    },
  });
}

/** A formatter that is given no date formats the present. */
function routeIntl(): void {
  const { prototype } = Intl.DateTimeFormat;
  routeGetter<(date?: unknown) => string>(
    prototype,
    "format",
    (_host, format) =>
      (date = Date.now()) =>
        format(date),
  );
  route(prototype, "formatToParts", (host, [date = wallTime(host)], original, self) =>
    original.call(self, date),
  );
}

interface TemporalApi {
  readonly Now: { timeZoneId(): string };
  readonly Instant: {
    fromEpochMilliseconds(ms: number): { toZonedDateTimeISO(zone: unknown): Record<string, () => unknown> };
  };
}

function routeTemporal({ Now, Instant }: TemporalApi): void {
  route(Now, "instant", (host) => Instant.fromEpochMilliseconds(wallTime(host)));
  const zoned = (host: Host, [zone = Now.timeZoneId()]: unknown[]): Record<string, () => unknown> =>
    Instant.fromEpochMilliseconds(wallTime(host)).toZonedDateTimeISO(zone);
  route(Now, "zonedDateTimeISO", zoned);
  for (const kind of ["DateTime", "Date", "Time"])
    route(Now, `plain${kind}ISO`, (host, args) => zoned(host, args)[`toPlain${kind}`]!());
}

function routeUptime(): void {
  const { performance } = process.getBuiltinModule("node:perf_hooks");
  const prototype = Object.getPrototypeOf(performance) as object;
  route(prototype, "now", uptime);
  routeGetter(prototype, "timeOrigin", (host) => host.time.now - uptime(host));
  route(process, "uptime", (host) => uptime(host) / 1000);
  route(process.hrtime, "bigint", nanoseconds);
  route(process, "hrtime", (host, [since], original) => {
    // The original refuses what is not a pair.
    original(since);
    const [seconds, nanos] = (since ?? [0, 0]) as [number, number];
    const passed = nanoseconds(host) - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(passed / 1_000_000_000n), Number(passed % 1_000_000_000n)];
  });
}

export function routeTime(): void {
  routeDate();
  routeIntl();
  routeUptime();
  const { Temporal } = globalThis as { Temporal?: TemporalApi };
  if (Temporal) routeTemporal(Temporal);
}
