// Ten small programs, each with one bug that its happy path hides, and a twin in which it is fixed.
import { describe, expect, test } from "vitest";
import { createFakePorts } from "../fakes/index.js";
import { ExplorationError, exploreSchedules, type Scenario, sweepFaults } from "./index.js";

const MAIL = { from: "app@example.com", to: "ada@example.com", subject: "Hello", text: "Hi" };

const doubleCharge =
  (isFixed: boolean): Scenario =>
  ({ http, clock, random }) => {
    const charges = new Set();
    http.post("https://pay.test/charges", (request) => {
      charges.add(request.headers.get("idempotency-key"));
      return { status: 201 };
    });
    return {
      async act() {
        const key = random.uuid();
        for (let attempt = 0; attempt < 3; attempt++) {
          const headers = { "idempotency-key": isFixed ? key : random.uuid() };
          const init = { method: "POST", headers, signal: clock.timeout(5000) };
          const response = await http.fetch("https://pay.test/charges", init).catch(() => undefined);
          if (response?.ok) return;
          await clock.sleep(1000);
        }
      },
      check: () => expect(charges.size).toBe(1),
    };
  };

const nonAtomicWrite =
  (isFixed: boolean): Scenario =>
  ({ fs }) => {
    fs.seed({ "/config": "old text" });
    return {
      async act() {
        await fs.writeFile(isFixed ? "/config.new" : "/config", "new text");
        if (isFixed) await fs.rename("/config.new", "/config");
      },
      check: async () => expect(await fs.readFile("/config", "utf8")).toMatch(/^(?:old|new) text$/),
    };
  };

const swallowedError =
  (isFixed: boolean): Scenario =>
  ({ email }) => ({
    act: () => (isFixed ? email.send(MAIL) : email.send(MAIL).catch(() => {})),
    check: ({ ok }) => expect(email.sent.length).toBeGreaterThanOrEqual(Number(ok)),
  });

const leakedTempFile =
  (isFixed: boolean): Scenario =>
  ({ fs, subprocess }) => {
    subprocess.command(["convert", "/page.tmp"], { stdout: "done" });
    const convert = async () => {
      await fs.writeFile("/page.tmp", "page");
      await subprocess.run("convert", ["/page.tmp"], { timeout: 60_000 });
    };
    const remove = () => fs.rm("/page.tmp", { force: true });
    const cleanUp = () => remove().catch(remove);
    return {
      act: () => (isFixed ? convert().finally(cleanUp) : convert().then(cleanUp)),
      check: () => expect(fs.existsSync("/page.tmp")).toBe(false),
    };
  };

const lockLeftHeld =
  (isFixed: boolean): Scenario =>
  ({ journal }) => {
    const repo = journal.record("repo", { save: async () => {} });
    let isHeld = false;
    const release = () => void (isHeld = false);
    return {
      act() {
        isHeld = true;
        return isFixed ? repo.save().finally(release) : repo.save().then(release);
      },
      check: () => expect(isHeld).toBe(false),
    };
  };

const missingTimeout =
  (isFixed: boolean): Scenario =>
  ({ http, clock }) => {
    http.get("https://api.test/rates", { json: { eur: 1 } });
    const init = () => (isFixed ? { signal: clock.timeout(5000) } : {});
    return { act: async () => (await http.fetch("https://api.test/rates", init())).json() };
  };

const lostUpdate =
  (isFixed: boolean): Scenario =>
  ({ journal, clock }) => {
    let total = 0;
    const db = journal.record("db", {
      get: async () => total,
      set: async (value: number) => void (total = value),
      increment: async () => void total++,
    });
    const add = async () => (isFixed ? db.increment() : db.set((await db.get()) + 1));
    return {
      act: () => Promise.all([add(), clock.sleep(20).then(add)]),
      check: ({ ok }) => expect(total).toBeGreaterThanOrEqual(ok ? 2 : 0),
    };
  };

const staleReply =
  (isFixed: boolean): Scenario =>
  ({ http, clock }) => {
    http.get("https://api.test/find/:word", (_request, { params }) => ({ text: params.word! }));
    let [latest, shown] = ["", ""];
    async function find(word: string) {
      latest = word;
      const response = await http.fetch(`https://api.test/find/${word}`, { signal: clock.timeout(5000) });
      const text = await response.text();
      if (response.ok && (!isFixed || word === latest)) shown = text;
    }
    return {
      act: () => Promise.all([find("a"), clock.sleep(200).then(() => find("ab"))]),
      check: (_outcome, { faults }) => expect(faults.length > 0 ? "ab" : shown).toBe("ab"),
    };
  };

const duplicateMail =
  (isFixed: boolean): Scenario =>
  ({ fs, email }) => {
    async function welcome() {
      if (await fs.exists("/welcomed")) return;
      if (isFixed) await fs.writeFile("/welcomed", "");
      await email.send(MAIL);
      if (!isFixed) await fs.writeFile("/welcomed", "");
    }
    return { act: welcome, recover: welcome, check: () => expect(email.sent.length).toBeLessThan(2) };
  };

const missingAwait =
  (isFixed: boolean): Scenario =>
  ({ fs, email }) => ({
    async act() {
      const written = fs.writeFile("/order", "1");
      if (isFixed) await written;
      await email.send(MAIL);
    },
  });

describe.each([
  ["a double charge on retry", doubleCharge, sweepFaults, /^http.fetch#1:/],
  ["a non-atomic write", nonAtomicWrite, sweepFaults, /^fs.writeFile#1:disk-full$/],
  ["a swallowed error", swallowedError, sweepFaults, /^email.send#1:temporary-refusal$/],
  ["a leaked temp file", leakedTempFile, sweepFaults, /^fs.writeFile#1:disk-full$/],
  ["a lock left held", lockLeftHeld, sweepFaults, /^repo.save#1:fails-before$/],
  ["a missing timeout", missingTimeout, sweepFaults, /^http.fetch#1:stalled$/],
  ["a lost update", lostUpdate, exploreSchedules, /^db.[gs]et#1:\S+$/],
  ["a stale reply", staleReply, exploreSchedules, /^http.fetch#1:\S+$/],
  ["a duplicate mail after a crash", duplicateMail, sweepFaults, /^email.send#1:crash-after$/],
  ["a missing await, by its fault", missingAwait, sweepFaults, /^fs.writeFile#1:too-many-open-files$/],
  ["a missing await, by its latency", missingAwait, exploreSchedules, /^fs.writeFile#1:\S+$/],
])("%s", (_name, program, explorer, replay) => {
  test("passes on its happy path", async () => {
    const ports = createFakePorts();
    const steps = await program(false)(ports);
    const value = await ports.clock.run(steps.act);
    await steps.check?.({ ok: true, value }, { faults: [], crashed: false });
    expect(ports.journal.takeProblems()).toEqual([]);
  });

  test("is found, and its printed replay gives the same failure in one run", async () => {
    const found = (await explorer(program(false)).catch((error) => error)) as ExplorationError;
    expect(found).toBeInstanceOf(ExplorationError);
    expect(found.replay).toMatch(replay);
    const printed = /{ replay: "(.+)" }$/.exec(found.failures[0]!.message)![1];
    await expect(explorer(program(false), { replay: printed })).rejects.toThrow(
      /\n[^]*?Timeline.*\n(?:.+\n)+/.exec(found.failures[0]!.message)![0],
    );
  });

  test.each([sweepFaults, exploreSchedules])("has a twin that passes explorer %#", async (either) => {
    await expect(either(program(true))).resolves.toMatchObject({ stoppedShort: false });
  });
});
