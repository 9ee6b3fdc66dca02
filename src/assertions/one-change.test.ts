/** For each matcher: change what happened in any one way, and the assertion that held now fails. */
import { AssertionError } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { type } from "arktype";
import fc from "fast-check";
import * as v from "valibot";
import { z } from "zod";
import { createFakePorts, type FakePorts } from "../fakes/index.js";
import { expect, test } from "../vitest/index.js";
import * as assert from "./index.js";

const SCENES = 6;

const word = fc.stringMatching(/^[a-z]{1,3}$/);
const address = word.map((name) => `${name}@example.com`);
const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 2 });
const named = <T>(item: fc.Arbitrary<T>) =>
  fc.dictionary(
    word.map((name) => `x-${name}`),
    item,
    { minKeys: 1, maxKeys: 2, noNullPrototype: true },
  );
const data = fc.oneof(fc.nat(9), word, fc.constant(null), some(fc.nat(9)), named(word));

type Fields = Record<string, fc.Arbitrary<any>>;

interface Scene {
  /** What each deed has, and what it may have. */
  required: Fields;
  optional?: Fields;
  act(ports: FakePorts, deeds: any[]): unknown;
  /** States `deeds` of what happened. */
  check(ports: FakePorts, deeds: any[], result: unknown): void;
  /** What the matcher can see of the deeds, if that is not all of them in their order. */
  visible?(deeds: any[]): unknown;
}

/** Every list that is one change from `deeds`. `other` supplies the new values. */
function* changesOf(deeds: any[], other: Record<string, unknown>, { optional = {} }: Scene) {
  for (let at = 0; at <= deeds.length; at++) yield deeds.toSpliced(at, 0, other);
  for (const [at, deed] of deeds.entries()) {
    yield deeds.toSpliced(at, 1);
    yield deeds.toSpliced(at, 0, deed);
    yield deeds.toSpliced(at, 2, ...deeds.slice(at, at + 2).reverse());
    for (const [key, value] of Object.entries(other)) yield deeds.with(at, { ...deed, [key]: value });
    for (const key of Object.keys(optional))
      yield deeds.with(at, Object.fromEntries(Object.entries(deed).filter(([name]) => name !== key)));
  }
}

async function inTurn<T>(deeds: T[], act: (deed: T) => unknown) {
  for (const deed of deeds) await act(deed);
}

const formOf = (fields: Record<string, string>) =>
  Object.entries(fields).reduce((form, [name, value]) => (form.append(name, value), form), new FormData());

const requests = (body: Fields, encode: (deed: any) => RequestInit["body"]): Scene => ({
  required: { method: fc.constantFrom("POST", "PUT"), url: word.map((path) => `https://a.test/${path}`) },
  optional: { headers: named(word), ...body },
  act({ http }, deeds) {
    http.all("*", {});
    return inTurn(deeds, (deed) =>
      http.fetch(deed.url, { method: deed.method, headers: deed.headers, body: encode(deed) ?? null }),
    );
  },
  check: ({ http }, deeds) => assert.toHaveRequested(http, deeds),
});

const mails = (script: (ports: FakePorts) => unknown): Scene => ({
  required: { to: address },
  optional: {
    from: address,
    bcc: some(address),
    subject: word,
    html: word,
    headers: named(word),
    inReplyTo: address,
    priority: fc.constantFrom("high", "low"),
    attachments: some(
      fc.record({ filename: word, content: fc.uint8Array({ maxLength: 2 }) }, { noNullPrototype: true }),
    ),
  },
  act: (ports, deeds) => (script(ports), inTurn(deeds, ports.email.send)),
  check: ({ email }, deeds) => assert.toHaveSent(email, deeds),
});

const rows = (schemaOf: (columns: any[]) => any): Scene => ({
  required: { key: word, value: fc.constantFrom<unknown>(1, 1, 1, "text") },
  act: (_ports, deeds) => Object.fromEntries(deeds.map(({ key, value }) => [key, value])),
  check(_ports, deeds, row) {
    const columns = Object.fromEntries(deeds.map(({ key, value }) => [key, typeof value]));
    void assert.toFitSchema(row, schemaOf(Object.entries(columns)));
  },
  visible: (deeds) => Object.fromEntries(deeds.map(({ key, value }) => [key, value])),
});
const shapeOf = (columns: any[], column: (kind: "string" | "number") => unknown, mark = "") =>
  Object.fromEntries(columns.map(([key, kind]) => [key + mark, column(kind)]));

const MATCHERS: Record<string, Scene> = {
  toHaveSent: mails(() => {}),
  "toHaveSent, under a script": mails(({ email, journal }) => journal.on(email.send).resolves({} as never)),
  "toHaveRequested, with JSON": requests({ json: data }, ({ json }) => JSON.stringify(json)),
  "toHaveRequested, with a form": requests(
    { form: named(word) },
    ({ form }) => form && new URLSearchParams(form),
  ),
  "toHaveRequested, with a multipart form": requests(
    { form: named(word) },
    ({ form }) => form && formOf(form),
  ),
  toHavePrompted: {
    required: { prompt: word },
    optional: { system: word, settings: fc.record({ seed: fc.nat(9) }), tools: word.map((name) => [name]) },
    act({ ai }, deeds) {
      ai.reply("ok");
      return inTurn(deeds, ({ settings, tools = [], ...deed }) => {
        const offered = Object.fromEntries(
          tools.map((name: string) => [name, { inputSchema: z.object({}) }]),
        );
        return ai.generateText({ model: "a/b", ...deed, ...settings, tools: offered });
      });
    },
    check: ({ ai }, deeds) => assert.toHavePrompted(ai, deeds),
  },
  toHaveLogged: {
    required: { level: fc.constantFrom("debug", "info", "warn", "error"), message: word },
    optional: { args: some(data) },
    act: ({ logger }, deeds) =>
      inTurn(deeds, ({ level, message, args = [] }) => logger[level as "info"](message, ...args)),
    check: ({ logger }, deeds) => assert.toHaveLogged(logger, deeds),
  },
  toHaveRun: {
    required: { command: word },
    optional: { args: some(word), cwd: fc.constantFrom("/a", "/b"), env: named(word), stdin: word },
    act({ subprocess, fs }, deeds) {
      fs.seed({ "/a": { directory: true }, "/b": { directory: true } });
      return inTurn(deeds, ({ command, args = [], ...options }) => {
        subprocess.command([command, ...args], {});
        return subprocess.run(command, args, options);
      });
    },
    check: ({ subprocess }, deeds) => assert.toHaveRun(subprocess, deeds),
  },
  toHaveFiles: {
    required: {
      path: word.map((name) => `/out/${name}`),
      entry: fc.oneof(
        word,
        fc.constant({ directory: true }),
        fc.record({ symlink: word }),
        fc.nat(9).map((byte) => Buffer.of(255, byte)),
      ),
    },
    act: ({ fs }, deeds) => fs.seed(MATCHERS["toHaveFiles"]!.visible!(deeds) as never),
    check: ({ fs }, deeds) => assert.toHaveFiles(fs, MATCHERS["toHaveFiles"]!.visible!(deeds) as never),
    visible: (deeds) => Object.fromEntries(deeds.map(({ path, entry }) => [path, entry])),
  },
  toHaveSlept: {
    required: { ms: fc.nat(5000) },
    act: ({ clock }, deeds) => clock.run(() => inTurn(deeds, ({ ms }) => clock.sleep(ms))),
    check: ({ clock }, deeds) =>
      assert.toHaveSlept(
        clock,
        deeds.map(({ ms }) => ms),
      ),
  },
  toHaveCalledInOrder: {
    required: { method: fc.constantFrom("debug", "info", "warn") },
    act: ({ logger }, deeds) => inTurn(deeds, ({ method }) => logger[method as "info"]("a")),
    // It looks only at the methods that it names, so each is called once more at the end.
    check({ logger, journal }, deeds) {
      const last = [logger.debug, logger.info, logger.warn];
      for (const method of last) method("a");
      assert.toHaveCalledInOrder(journal, [...deeds.map(({ method }) => `logger.${method}`), ...last]);
    },
  },
  toRetryAfter: {
    required: { ms: fc.integer({ min: 1, max: 5000 }) },
    act: ({ workflow }, [deed]) =>
      deed ? workflow.retryableError("busy", { retryAfter: deed.ms }) : new Error("busy"),
    check: (_ports, [{ ms }], error) => assert.toRetryAfter(error, ms),
    visible: ([deed]) => deed,
  },
  "toFitSchema, with zod": rows((columns) =>
    z.object(shapeOf(columns, (kind) => z[kind]().optional()) as never),
  ),
  "toFitSchema, with Valibot": rows((columns) =>
    v.object(shapeOf(columns, (kind) => v.optional(v[kind]())) as never),
  ),
  "toFitSchema, with ArkType": rows((columns) => type(shapeOf(columns, (kind) => kind, "?") as never)),
};

/** Whether the statement of `stated` holds after `done`. Any other error is given as it is, since it is no verdict. */
async function holds(scene: Scene, stated: any[], done: any[]) {
  const ports = createFakePorts();
  const result = await scene.act(ports, done);
  try {
    scene.check(ports, stated, result);
    return true;
  } catch (error) {
    return error instanceof AssertionError ? false : error;
  }
}

test.for(Object.keys(MATCHERS))("%s fails after any one change", { timeout: 30_000 }, async (name) => {
  const scene = MATCHERS[name]!;
  const { required, optional, visible = (deeds) => deeds } = scene;
  const deedWith = (keys: Fields) =>
    fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(keys), noNullPrototype: true });
  const scenes = fc.tuple(
    fc.array(deedWith(required), { minLength: 1, maxLength: 3 }),
    deedWith({ ...required, ...optional }),
  );
  for (const [deeds, other] of fc.sample(scenes, { seed: 18, numRuns: SCENES })) {
    expect(await holds(scene, deeds, deeds), JSON.stringify(deeds)).toBe(true);
    const changes = [...changesOf(deeds, other, scene)].filter(
      (each) => !isDeepStrictEqual(visible(each), visible(deeds)),
    );
    expect(changes.length).toBeGreaterThan(0);
    for (const changed of changes)
      expect(await holds(scene, deeds, changed), JSON.stringify({ deeds, changed })).toBe(false);
  }
});

test("toHaveNoPendingTimers fails if any one timer is left", () => {
  const timers = fc.array(
    fc.record({ kind: fc.constantFrom("setTimeout", "setInterval"), ms: fc.integer({ min: 1, max: 5000 }) }),
    { minLength: 1 },
  );
  const property = fc.property(timers, fc.nat(), (all, lot) => {
    const { clock } = createFakePorts();
    const handles = all.map(({ kind, ms }) => clock[kind](() => {}, ms));
    const [left] = handles.splice(lot % all.length, 1);
    for (const handle of handles) clock.clearTimeout(handle);
    expect(clock).not.toHaveNoPendingTimers();
    clock.clearTimeout(left);
    expect(clock).toHaveNoPendingTimers();
  });
  fc.assert(property, { seed: 18, numRuns: 30 });
});
