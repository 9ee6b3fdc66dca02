import { P } from "ts-pattern";
import { describe, expect, test } from "../vitest/index.js";
import { failure } from "./failure.fixture.js";

const holdsPassword = P.string.includes("hunter2");

describe("a statement that no log line holds the password", () => {
  const statements: [string, (logger: unknown) => void][] = [
    ["P.array of P.not", (logger) => expect(logger).toHaveLogged(P.array(P.not(holdsPassword)))],
    ["a spread", (logger) => expect(logger).toHaveLogged(["Started", ...P.array(P.not(holdsPassword))])],
    ["an item", (logger) => expect(logger).toHaveLogged([P._, expect.not.stringContaining("hunter2")])],
    ["P.not of a list", (logger) => expect(logger).toHaveLogged(P.not([P._, holdsPassword]))],
    [".not of a union", (logger) => expect(logger).not.toHaveLogged([P._, P.union(holdsPassword, "x")])],
    [".not", (logger) => expect(logger).not.toHaveLogged(expect.arrayContaining([holdsPassword]))],
    [
      "not.arrayContaining",
      (logger) => expect(logger).toHaveLogged(expect.not.arrayContaining([holdsPassword])),
    ],
    [
      "a predicate on text",
      (logger) => expect(logger).toHaveLogged(P.array(P.when((line: any) => !/hunter2/.test(line)))),
    ],
    [
      "text or fields",
      (logger) =>
        expect(logger).toHaveLogged(P.array(P.not(P.union(holdsPassword, { level: "warn" as const })))),
    ],
  ];

  describe.for(statements)("as %s", ([, statement]) => {
    test("holds of a clean log", ({ logger }) => {
      logger.info("Started");
      logger.error("login failed for %s", "ada", { tries: 2 });
      expect(() => statement(logger)).not.toThrow();
    });

    test.for([
      ["login failed for hunter2"],
      ["login failed for", "hunter2"],
      ["login failed", { a: { b: { c: [...Array(200).fill(0), `${"x".repeat(10_001)}hunter2`] } } }],
    ])("fails on a leak (%#)", (args, { logger }) => {
      logger.info("Started");
      logger.error(...args);
      expect(() => statement(logger)).toThrow("The log's entries");
    });
  });

  test("shows no secret of the entry that fails it", ({ logger }) => {
    logger.info("Started", 1);
    logger.error(
      "failed",
      { headers: new Map([["authorization", "first-secret"]]), credentials: { a: "second-secret" } },
      "hunter2",
    );
    logger.info("Done", 1);
    const message =
      "The log's entries hold text that is ruled out, in the arguments of " +
      '{ level: "error", message: "failed", args: [{ headers: Map { authorization: *** }, credentials: *** }, "hunter2"] }';
    expect(failure(() => expect(logger).toHaveLogged(P.array(P.not(holdsPassword))))).toEqual([message]);
    expect(failure(() => expect(logger).not.toHaveLogged([P.string, holdsPassword, P.string]))).toEqual([
      message,
    ]);
  });

  test("that says what is there looks only at the message", ({ logger }) => {
    logger.info("Saved", "hunter2");
    expect(() => expect(logger).toHaveLogged([holdsPassword])).toThrow("not as expected");
    expect(() => expect(logger).toHaveLogged([P.union(holdsPassword, "x")])).toThrow("not as expected");
    expect(logger).not.toHaveLogged(["Saved hunter2"]);
  });
});

describe("a pattern that does not say its type sees the form that it is about", () => {
  test("a request's line or its fields", async ({ http }) => {
    http.all("*", {});
    await http.fetch("https://a.test/users");
    await http.fetch("https://a.test/users", { method: "DELETE" });
    expect(
      failure(() => expect(http).toHaveRequested(P.array(P.not(P.string.startsWith("DELETE")))))[1],
    ).toMatch(/^ {2}\[1\]: expected .*, received "DELETE https:\/\/a.test\/users"$/);
    expect(http).toHaveRequested(P.array(P.not(P.string.startsWith("PUT"))));
    expect(http).toHaveRequested(P.array(P.union(P.string.startsWith("GET"), { method: "DELETE" })));
    expect(http).not.toHaveRequested(P.array(P.not({ method: "DELETE" })));
    expect(http).toHaveRequested(P.when((list: any) => list.length < 3));
    expect(http).toHaveRequested(expect.objectContaining({ length: 2, 1: expect.any(Object) }));
  });

  test("a command's words", ({ subprocess }) => {
    subprocess.command(["git", "push"], {});
    subprocess.runSync("git", ["push"]);
    expect(subprocess).not.toHaveRun(P.array(P.not(["git", "push"])));
    expect(subprocess).toHaveRun(P.array(P.not(["git", "pull"])));
    expect(subprocess).toHaveRun([["git", ...P.array(P.string)]]);
    expect(() => expect(subprocess).toHaveRun(P.array(P.not(P.string.includes("push"))))).toThrow(
      "one of its items is a pattern for text. In short, an item is a list of the program and its arguments.",
    );
  });

  test("a tool's name", async ({ ai }) => {
    ai.reply("ok");
    const { z } = await import("zod");
    await ai.generateText({ model: "a/b", prompt: "p", tools: { erase: { inputSchema: z.object({}) } } });
    expect(ai).not.toHavePrompted([{ prompt: "p", tools: P.array(P.not("erase")) }]);
    expect(ai).toHavePrompted([{ prompt: "p", tools: P.array(P.not("search")) }]);
    expect(ai).toHavePrompted([{ prompt: "p", tools: P.array({ name: "erase" }) }]);
    expect(ai).not.toHavePrompted(P.array(P.not("p")));
  });

  test("a mail, which a predicate may read as a whole", async ({ email }) => {
    await email.send({ to: "ada@example.com", text: "hunter2", attachments: [{ content: Buffer.of(1) }] });
    expect(email).toHaveSent([P.when((mail: unknown) => JSON.stringify(mail).includes("hunter2"))]);
    expect(email).toHaveSent([expect.any(Object)]);
    expect(email).toHaveSent(P.array({ cc: P.optional(P.string) }));
    expect(() => expect(email).toHaveSent(P.array(P.not(holdsPassword)) as never)).toThrow(
      "toHaveSent takes a list such as [{ from, to, subject, text }], and one of its items is a pattern for text.",
    );
  });

  test("a method's name", ({ journal, logger }) => {
    logger.info("a");
    logger.warn("b");
    expect(journal).toHaveCalledInOrder(expect.arrayContaining([logger.warn]));
    expect(journal).not.toHaveCalledInOrder(expect.not.arrayContaining([logger.warn]));
    expect(journal).not.toHaveCalledInOrder(P.array(P.not("logger.warn")));
    expect(journal).toHaveCalledInOrder([...P.array(P.string), logger.warn] as never);
  });
});

test("a difference that no field shows is still reported", ({ logger }) => {
  const key = Symbol("key");
  logger.info("a", { id: 1, [key]: 1 });
  const expected = [{ level: "info" as const, message: "a", args: [{ id: 1, [key]: 2 }] }];
  expect(failure(() => expect(logger).toHaveLogged(expected))[1]).toMatch(
    /^ {2}\[0\]\.args\[0\]: expected \{ id: 1/,
  );
});
