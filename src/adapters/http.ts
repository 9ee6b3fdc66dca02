import type { Http } from "../ports/http.js";
import { offBridge } from "../port-logic/off-bridge.js";

/** The platform's `fetch`. It is looked up at each call, so tracing that wraps the global later still sees the calls. */
export function createNodeHttp(): Http {
  return { fetch: (...args) => offBridge(() => fetch(...args)) };
}
