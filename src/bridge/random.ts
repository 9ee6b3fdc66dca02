/** Leads the platform's sources of chance to streams of the test's seed. Draws are not journaled. */
import { methodOf } from "../engine/index.js";
import { createSeededRandom } from "../fakes/random/index.js";
import type { Random } from "../ports/random.js";
import { currentScope } from "../scope/index.js";
import { crypto } from "./builtins.js";
import { type Arguments, type BridgeScope, type Host, type Original, perHost, route } from "./route.js";

/** The test's id goes into the seed, or two tests would draw one UUID and collide in a database that they share. */
const streamsOf = perHost((host) => {
  let scope = currentScope();
  while (scope && !scope.test) scope = scope.parent;
  return createSeededRandom(host, `bridge.${scope?.test?.id ?? ""}`);
});

/** For the workflow runtime, whose ids draw only at their first use in a process, and would shift the test's streams. */
const asideOf = perHost((host) => createSeededRandom(host, "bridge aside"));

/** A method that the test has scripted answers for the platform too. */
function source<Name extends keyof Random>(host: Host, name: Name): Random[Name] {
  if ((currentScope() as BridgeScope).startTimer) return asideOf(host)[name];
  const method = host.ports.random[name];
  return methodOf(method)!.scripts && !host.refusesCaller() ? method : streamsOf(host)[name];
}

type Bytes = ArrayBufferView | ArrayBufferLike;

/** `offset` and `size` count elements, as Node's do. */
function overwrite(host: Host, target: Bytes, offset = 0, size?: number): Bytes {
  const unit = (target as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const whole = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const part = whole.subarray(offset * unit).subarray(0, size === undefined ? undefined : size * unit);
  part.set(source(host, "bytes")(part.length).subarray(0, part.length));
  return target;
}

/** Draws by `draw`, for a function that gives its result to a callback if its last argument is one. */
function withOptionalCallback(draw: (host: Host, args: Arguments, original: Original) => unknown) {
  return (host: Host, args: Arguments, original: Original): unknown => {
    const callback: unknown = args.at(-1);
    if (typeof callback !== "function") return draw(host, args, original);
    return void process.nextTick(callback, null, draw(host, args.slice(0, -1), original));
  };
}

/** Each calls the original first, so that bad arguments fail in Node's own words. */
export function routeRandom(): void {
  const webCrypto = Object.getPrototypeOf(crypto.webcrypto) as object;
  route(Math, "random", (host) => source(host, "float")());
  for (const owner of [crypto, webCrypto])
    route(owner, "randomUUID", (host, args, original, self) => {
      original.apply(self, args);
      return source(host, "uuid")();
    });
  route(webCrypto, "getRandomValues", (host, args, original, self) =>
    overwrite(host, original.apply(self, args) as Bytes),
  );
  route(crypto, "randomFillSync", (host, args, original) =>
    overwrite(host, original(...args) as Bytes, args[1], args[2]),
  );
  route(crypto, "randomFill", (_host, args, original) =>
    typeof args.at(-1) === "function"
      ? process.nextTick(args.at(-1), null, (crypto.randomFillSync as Original)(...args.slice(0, -1)))
      : original(...args),
  );
  route(
    crypto,
    "randomBytes",
    withOptionalCallback((host, args, original) => overwrite(host, original(...args) as Bytes)),
  );
  route(
    crypto,
    "randomInt",
    withOptionalCallback((host, [first, second], original) => {
      original(first, second);
      return second === undefined ? source(host, "int")(0, first) : source(host, "int")(first, second);
    }),
  );
}
