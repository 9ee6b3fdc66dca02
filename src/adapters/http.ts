import type { Http } from "../ports/http.js";

export function createNodeHttp(): Http {
  return {};
}
