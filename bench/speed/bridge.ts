// Each contender imports its library itself, so that a process holds only the one that it measures.
import { list, repeat, same, type Workloads } from "../workload.ts";
import { workloads as overFetch } from "./http.ts";

const ORIGIN = "https://api.test";
const RESOURCES = list(15, (index) => `/things${index}`);
const thing = (kind: string): object => ({ kind, name: "Ada", tags: ["a", "b"], active: true });

/** A GET and a POST in turn, over all 30 routes. */
async function send(index: number): Promise<void> {
  const path = RESOURCES[index % 15]!;
  const { request } = process.getBuiltinModule("node:https");
  const text = await new Promise<string>((resolve, reject) => {
    const post = { method: "POST", headers: { "content-type": "application/json" } };
    request(index % 2 ? ORIGIN + path : `${ORIGIN}${path}/${index}`, index % 2 ? post : {}, (response) => {
      let body = "";
      response.on("data", (chunk) => (body += chunk)).on("end", () => resolve(body));
    })
      .on("error", reject)
      .end(index % 2 ? JSON.stringify(thing(path)) : undefined);
  });
  same(JSON.parse(text).kind, path);
}

interface Sdk {
  readonly origin: string;
  readonly path: string;
  load(): Promise<() => Promise<{ id: string }>>;
}

/** One client on `node:http`, and one on `fetch`. */
const SDKS: Record<string, Sdk> = {
  stripe: {
    origin: "https://api.stripe.com",
    path: "/v1/customers",
    async load() {
      const stripe = new (await import("stripe")).default("sk_test_1");
      return () => stripe.customers.create({ name: "Ada" });
    },
  },
  openai: {
    origin: "https://api.openai.com",
    path: "/v1/moderations",
    async load() {
      const openai = new (await import("openai")).default({ apiKey: "k" });
      return () => openai.moderations.create({ input: "Ada" });
    },
  },
};

async function bridged(): Promise<typeof import("stillport/fakes")> {
  await import("stillport/bridge");
  return import("stillport/fakes");
}

/** Each step is what one test does: it sets up a 503 and a 200, makes the call, and leaves nothing behind. */
function retries(name: string, { origin, path, load }: Sdk): Workloads {
  return {
    async [`${name} Stillport`](count) {
      const { createFakePorts } = await bridged();
      const call = await load();
      return repeat(count, async () => {
        const { clock, http } = createFakePorts();
        http.post(origin + path, [{ status: 503, json: { error: {} } }, { json: { id: "one" } }]);
        same((await clock.run(call)).id, "one");
      });
    },

    async [`${name} nock and fake-timers`](count) {
      const { default: nock } = await import("nock");
      const { install } = await import("@sinonjs/fake-timers");
      nock.disableNetConnect();
      const call = await load();
      return repeat(count, async () => {
        const clock = install({ toFake: ["setTimeout", "clearTimeout", "Date"] });
        nock(origin).post(path).reply(503, { error: {} }).post(path).reply(200, { id: "one" });
        let id: string | undefined;
        void call().then((answer) => (id = answer.id));
        // A jump to the next timer could fire the SDK's own time limit, so time moves by the length of a backoff.
        while (!id) await clock.tickAsync(500);
        same(id, "one");
        clock.uninstall();
        nock.cleanAll();
      });
    },
  };
}

export const workloads: Workloads = {
  async "node:http Stillport"(count) {
    const { clock, http } = (await bridged()).createFakePorts();
    for (const path of RESOURCES) {
      http.get(`${ORIGIN}${path}/:id`, { json: thing(path) });
      http.post(ORIGIN + path, { status: 201, json: thing(path) });
    }
    return () => clock.run(repeat(count, send));
  },

  async "node:http nock"(count) {
    // The same 30 routes.
    await overFetch["fixed nock"]!(count);
    return repeat(count, send);
  },

  ...retries("stripe", SDKS.stripe!),
  ...retries("openai", SDKS.openai!),
};
