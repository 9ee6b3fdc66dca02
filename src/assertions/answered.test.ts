import * as context from "../context/index.js";
import { describe, expect, test } from "../vitest/index.js";

const mail = { from: "app@example.com", to: "ada@example.com" };
const url = "https://api.test/charge";

describe("a call that a script answers counts", () => {
  test("as sent, in its place among the others", async ({ email, journal }) => {
    const result = {
      messageId: "1",
      envelope: { from: "b@x.test", to: ["c@x.test"] },
      accepted: ["d@x.test"],
    };
    journal
      .on(email.send)
      .when({ ...mail, subject: "2" })
      .resolves({ ...result, rejected: [], response: "250" });
    journal
      .on(email.send)
      .when({ ...mail, subject: "4" })
      .answers(async () => undefined as never);
    journal.on(email.verify).resolves(true);
    await email.verify();
    for (const subject of "1234") await email.send({ ...mail, subject });
    expect(email).toHaveSent([
      { ...mail, subject: "1" },
      { ...mail, subject: "2", ...result },
      { ...mail, subject: "3" },
      { ...mail, subject: "4", accepted: [mail.to], messageId: expect.stringContaining("@example.com") },
    ]);
  });

  test("once, if its answer is then lost", async ({ email, journal }) => {
    journal
      .on(email.send)
      .resolves({} as never)
      .rejects(new Error("lost"), { afterEffect: true, times: 1 });
    await expect(email.send(mail)).rejects.toThrow("lost");
    expect(email).toHaveSent([mail]);
  });

  test("as requested, with a body that the script can read too", async ({ http, journal }) => {
    journal
      .on(http.fetch)
      .answers(async (input, init) => new Response(await new Request(input, init).text()));
    const stream = { method: "PUT", body: new Blob(["s"]).stream(), duplex: "half" };
    const replies = [
      await http.fetch(url),
      await http.fetch(url, { method: "POST", body: new URLSearchParams({ a: "1" }) }),
      await http.fetch(new Request(url, { method: "POST", body: "[1]" })),
      await http.fetch(url, stream as RequestInit),
    ];
    expect(await Promise.all(replies.map((reply) => reply.text()))).toEqual(["", "a=1", "[1]", "s"]);
    expect(http).toHaveRequested([
      { url },
      { method: "POST", url, form: { a: "1" } },
      { method: "POST", url, json: [1] },
      `PUT ${url}`,
    ]);
  });

  test("as requested of localhost, if its URL is relative", async ({ http, journal }) => {
    journal.on(http.fetch).resolves(new Response());
    await http.fetch("/me");
    expect(http).toHaveRequested(["GET http://localhost/me"]);
  });

  test("as run", async ({ subprocess, journal }) => {
    const result = { exitCode: 0, signal: null, stdout: "", stderr: "" };
    journal.on(subprocess.run).resolves(result);
    journal.on(subprocess.runSync).returns(result);
    await subprocess.run("deploy", ["now"], { cwd: "/app", env: { A: "1" }, stdin: "yes" });
    subprocess.runSync("ls");
    expect(subprocess).toHaveRun([
      { command: "deploy", args: ["now"], cwd: "/app", env: { A: "1" }, stdin: "yes" },
      { command: "ls" },
    ]);
    expect(subprocess.running).toEqual([]);
  });

  test("as logged", ({ logger, journal }) => {
    journal.on(logger.error).returns(undefined);
    logger.error("Failed", 1);
    expect(logger).toHaveLogged([{ level: "error", message: "Failed", args: [1] }]);
  });
});

test("a call that a script fails does not count", async ({ email, journal }) => {
  journal
    .on(email.send)
    .rejects(new Error("down"), { times: 1 })
    .answers(() => Promise.reject(new Error("down")));
  await Promise.allSettled([email.send(mail), email.send(mail)]);
  expect(email).toHaveSent([]);
});

test("prompts cannot be stated once a script has answered in the SDK's place", async ({
  ai,
  logger,
  journal,
}) => {
  journal.on(logger.info).returns(undefined);
  logger.info("a");
  expect(ai).toHavePrompted([]);
  journal.on(ai.generateText).resolves({} as never);
  await ai.generateText({ model: "a/b", prompt: "p" });
  expect(() => expect(ai).toHavePrompted([])).toThrow(
    "toHavePrompted cannot know what ai.generateText would have asked the model, because journal.on answered in its place. " +
      "Script the model with ai.reply, or check the call with toHaveBeenCalledWith.",
  );
});

test("an instance is logged as it was", ({ logger }) => {
  const order = new (class Order {
    status = "new";
  })();
  logger.info("Saved", order);
  order.status = "paid";
  expect(logger).toHaveLogged([{ level: "info", message: "Saved", args: [{ status: "new" }] }]);
});

test("each matcher takes a context port", async ({ ports }) => {
  const { ai, clock, email, fs, http, logger, subprocess } = context;
  ports.http.get(url, {});
  ports.subprocess.command(["ls"], {});
  ports.ai.reply("ok");
  await ports.clock.run(async () => {
    await email.send({ ...mail, messageId: "<1@example.com>" });
    await http.fetch(url);
    await fs.writeFile("/a.txt", "a");
    await subprocess.run("ls");
    await ai.generateText({ model: "a/b", prompt: "p" });
    await clock.sleep(5);
    logger.info("Done");
  });
  expect(email).toHaveSent([{ ...mail, messageId: "<1@example.com>" }]);
  expect(http).toHaveRequested([{ url }]);
  expect(fs).toHaveFiles({ "/a.txt": "a" });
  expect(subprocess).toHaveRun([{ command: "ls" }]);
  expect(ai).toHavePrompted(["p"]);
  expect(clock).toHaveSlept([5]);
  expect(clock).toHaveNoPendingTimers();
  expect(logger).toHaveLogged(["Done"]);
  expect(ports.journal).toHaveCalledInOrder([email.send, logger.info]);
  expect(email).not.toHaveSent([]);
});
