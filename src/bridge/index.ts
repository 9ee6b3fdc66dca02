/**
 * The bridge. Importing this leads the platform's timers, time, chance and HTTP to the fakes of
 * whichever test is calling. Outside a test, and in a real scope, each is the original.
 */
import { syncBuiltinESMExports } from "node:module";
import { bridgeDefaultProvider } from "../fakes/ai/default-provider.js";
import { OFF_BRIDGE } from "../port-logic/off-bridge.js";
import { routeFetch } from "./fetch.js";
import { watchLeftovers } from "./leftovers.js";
import { routeNodeHttp } from "./node-http.js";
import { routeRandom } from "./random.js";
import { bridgedHost, stepOff } from "./route.js";
import { routeTime } from "./time.js";
import { routeTimers } from "./timers.js";
import { routeUndici } from "./undici.js";

// A worker that files share runs its setup files again for each.
if (!(OFF_BRIDGE in globalThis)) {
  Object.defineProperty(globalThis, OFF_BRIDGE, { value: stepOff });
  watchLeftovers();
  routeTimers();
  routeTime();
  routeRandom();
  routeFetch();
  routeNodeHttp();
  routeUndici();
  bridgeDefaultProvider(() => bridgedHost() !== undefined);
  syncBuiltinESMExports();
}
