import { expect, test } from "vitest";
import { succeed } from "../support/run.js";

/** Each piece of work runs on fresh fakes, and says whether those can be collected afterwards. */
const SCRIPT = `
  import { once } from "node:events";
  import { get } from "node:https";
  import "./src/bridge/index.ts";
  import { createFakePorts } from "./src/fakes/index.ts";
  const URL = "https://api.test/";
  const work = {
    "a response that is read": async () => (await once(get(URL), "response"))[0].toArray(),
    "a response that is left unread": () => once(get(URL), "response"),
    "a fetched body that is left unread": () => fetch(URL),
    "a timer that is left pending": () => setInterval(() => {}, 1000),
  };
  const watched = {};
  // What Node makes on first use keeps the scope that it was made in.
  for (const [name, fn] of [["first", Object.values(work)[0]], ...Object.entries(work), ["last", () => {}]]) {
    const { clock, http } = createFakePorts();
    http.get(URL, { status: 503, text: "Busy" });
    await clock.run(fn);
    watched[name] = new WeakRef(http.requests[0] ?? clock);
  }
  for (let pass = 0; pass < 5; pass++) await new Promise(setImmediate).then(() => gc());
  console.log(JSON.stringify(Object.keys(work).filter((name) => watched[name].deref())));`;

test("nothing that a bridged test leaves behind keeps its fakes alive", async () => {
  const flags = ["--expose-gc", "--import", "tsx", "--input-type=module"];
  expect(JSON.parse(await succeed(process.execPath, [...flags, "-e", SCRIPT]))).toEqual([]);
});
