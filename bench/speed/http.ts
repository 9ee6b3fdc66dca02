// Each contender imports its library itself, so that a process holds only the one that it measures.
import { type Act, list, repeat, same, type Workloads } from "../workload.ts";

const ORIGIN = "https://api.test";
const RESOURCES = list(15, (index) => `/things${index}`);
const HEADERS = { "content-type": "application/json" };

type Fetch = (
  url: string,
  init?: { method: string; headers: typeof HEADERS; body: string },
) => Promise<{ status: number; json(): Promise<unknown> }>;

const thing = (kind: string): object => ({ kind, name: "Ada", tags: ["a", "b"], active: true });

/** A GET and a POST in turn, over all 30 routes. */
function requests(count: number, fetch: Fetch): Act {
  return repeat(count, async (index) => {
    const path = RESOURCES[index % 15]!;
    const response = await (index % 2
      ? fetch(ORIGIN + path, { method: "POST", headers: HEADERS, body: JSON.stringify(thing(path)) })
      : fetch(`${ORIGIN}${path}/${index}`));
    same(response.status, index % 2 ? 201 : 200);
    same(((await response.json()) as { kind: string }).kind, path);
  });
}

let isListening = false;

export const workloads: Workloads = {
  async "fixed Stillport"(count) {
    const { http } = (await import("stillport/fakes")).createFakePorts();
    for (const path of RESOURCES) {
      http.get(`${ORIGIN}${path}/:id`, { json: thing(path) });
      http.post(ORIGIN + path, { status: 201, json: thing(path) });
    }
    return requests(count, http.fetch);
  },

  async "computed Stillport"(count) {
    const { http } = (await import("stillport/fakes")).createFakePorts();
    for (const path of RESOURCES) {
      http.get(`${ORIGIN}${path}/:id`, (_request, { params }) => ({
        json: { ...thing(path), id: params.id },
      }));
      http.post(ORIGIN + path, async (request) => ({ status: 201, json: await request.json() }));
    }
    return requests(count, http.fetch);
  },

  async "fixed fetch-mock"(count) {
    const mock = (await import("fetch-mock")).default.createInstance();
    for (const path of RESOURCES) {
      mock.get(`express:${path}/:id`, thing(path));
      mock.post(ORIGIN + path, { status: 201, body: thing(path) });
    }
    return requests(count, (url, init) => mock.fetchHandler(url, init));
  },

  async "computed fetch-mock"(count) {
    const mock = (await import("fetch-mock")).default.createInstance();
    for (const path of RESOURCES) {
      mock.get(`express:${path}/:id`, ({ expressParams }) => ({ ...thing(path), id: expressParams!.id }));
      mock.post(ORIGIN + path, ({ options }) => ({ status: 201, body: JSON.parse(options.body as string) }));
    }
    return requests(count, (url, init) => mock.fetchHandler(url, init));
  },

  async "fixed undici MockAgent"(count) {
    const { fetch, MockAgent, setGlobalDispatcher } = await import("undici");
    const agent = new MockAgent();
    agent.disableNetConnect();
    setGlobalDispatcher(agent);
    const pool = agent.get(ORIGIN);
    for (const path of RESOURCES) {
      pool
        .intercept({ path: new RegExp(`^${path}/\\d+$`) })
        .reply(200, thing(path), { headers: HEADERS })
        .persist();
      pool.intercept({ path, method: "POST" }).reply(201, thing(path), { headers: HEADERS }).persist();
    }
    return requests(count, fetch);
  },

  async "fixed nock"(count) {
    const { default: nock } = await import("nock");
    nock.cleanAll();
    nock.disableNetConnect();
    const scope = nock(ORIGIN).persist();
    for (const path of RESOURCES) {
      scope.get(new RegExp(`^${path}/\\d+$`)).reply(200, thing(path));
      scope.post(path).reply(201, thing(path));
    }
    return requests(count, fetch);
  },

  async "fixed msw"(count) {
    const [{ http, HttpResponse }, { setupServer }] = await Promise.all([
      import("msw/http"),
      import("msw/node"),
    ]);
    if (!isListening) {
      const handlers = RESOURCES.flatMap((path) => [
        http.get(`${ORIGIN}${path}/:id`, () => HttpResponse.json(thing(path))),
        http.post(ORIGIN + path, () => HttpResponse.json(thing(path), { status: 201 })),
      ]);
      setupServer(...handlers).listen({ onUnhandledFrame: "error" });
      isListening = true;
    }
    return requests(count, fetch);
  },

  "fixed floor: a Response"(count) {
    const bodies = list(15, (index) => JSON.stringify(thing(RESOURCES[index]!)));
    let next = 0;
    return requests(
      count,
      async (_url, init) => new Response(bodies[next++ % 15], { status: init ? 201 : 200 }),
    );
  },
};
