import { sdk } from "./sdk.js";

/** The gateway wants a key before it sends anything. The script takes any. */
export const gatewayOver = (fetch?: typeof globalThis.fetch): Gateway =>
  sdk().createGateway({ apiKey: "stillport", ...(fetch && { fetch }) });

/**
 * A gateway for one request. V8 keeps a gateway's own functions until a full collection, so `release`
 * lets go of `fetch`, which leads to a whole set of fakes.
 */
export function gatewayForOne(fetch: typeof globalThis.fetch | undefined): {
  gateway: Gateway;
  release(): void;
} {
  return { gateway: gatewayOver((...args) => fetch!(...args)), release: () => void (fetch = undefined) };
}

type Gateway = ReturnType<Sdk["createGateway"]>;
type Sdk = ReturnType<typeof sdk>;

/**
 * Lets bridged code name a model by a string with no key in `process.env`: the SDK's default provider
 * is then a gateway that has one. A default provider that the program sets goes first.
 */
export function bridgeDefaultProvider(isBridged: () => boolean): void {
  let own = globalThis.AI_SDK_DEFAULT_PROVIDER;
  Object.defineProperty(globalThis, "AI_SDK_DEFAULT_PROVIDER", {
    configurable: true,
    get: () => own ?? (isBridged() ? gatewayOver() : undefined),
    set(provider: typeof own) {
      own = provider;
    },
  });
}
