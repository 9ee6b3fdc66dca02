import { and, eq } from "drizzle-orm";
import { pgTable, text } from "drizzle-orm/pg-core";
import { describe, expect, test } from "../../vitest/index.js";
import { show } from "./print.js";
import { Redactor } from "./redactor.js";

const SECRET = "Vn4wQ7pXe2Hk";
const shown = (value: unknown) => show(value, new Redactor());

test.for<unknown>([
  { signingKey: SECRET },
  { STRIPE_KEY: SECRET },
  { smtpPass: SECRET },
  { name: "API_TOKEN", value: SECRET },
  ["deploy", "--password", SECRET],
  ["mysqldump", `-p${SECRET}`],
  ["docker", "login", "-p", SECRET],
  ["curl", "-u", `ada:${SECRET}`],
  `mysql://u:a/b@${SECRET}@db/app`,
  `db:\n  password: ${SECRET}\n`,
  `{"masterKey":"${SECRET}"}`,
  `Cookie: sid=${SECRET}`,
  `Authorization: Token ${SECRET}`,
  `postgres://a@b.test:${SECRET}@db/app`,
  `{"tokens":["${SECRET}"]}`,
  `{"name":"DB_PASSWORD","value":"${SECRET}"}`,
  `<password>${SECRET}</password>`,
  `create user a password '${SECRET}'`,
  `AccountKey=${SECRET}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}`,
])("%j is masked", (value) => {
  expect([shown(value).includes(SECRET), shown(value).includes("***")]).toEqual([false, true]);
});

test.for<unknown>([
  { "idempotency-key": SECRET },
  { sort_key: SECRET, partitionKey: SECRET, cacheKey: SECRET, Key: SECRET },
  { secretary: SECRET, tokenType: SECRET, nextPageToken: SECRET },
  { bypass: SECRET, author: SECRET },
  ["mkdir", "-p", SECRET],
  `http://localhost:3000/${SECRET}@example.com`,
  `?idempotency_key=${SECRET}`,
])("%j stays readable", (value) => {
  expect(shown(value)).not.toContain("***");
});

test("variables are known by name, and by the passwords in their URLs", () => {
  const redactor = new Redactor();
  redactor.addVariables({
    SERVICE_TOKEN: SECRET,
    DATABASE_URL: "postgres://app:p%40ssword@db/app",
    PWD: "/home/ada",
  });
  expect(redactor.mask(`${SECRET} p@ssword /home/ada`)).toBe("*** *** /home/ada");
});

describe("a failed matcher of Vitest's", () => {
  const failureOf = (assertion: () => unknown) =>
    Promise.resolve()
      .then(assertion)
      .catch((error: Error) => JSON.stringify([error.message, error.stack, error]));

  test.for<[string, (send: (request: object) => unknown) => unknown]>([
    ["not.toHaveBeenCalled", (send) => expect(send).not.toHaveBeenCalled()],
    ["toHaveBeenCalledWith", (send) => expect(send).toHaveBeenCalledWith({ apiKey: `${SECRET}2` })],
    ["toHaveBeenLastCalledWith", (send) => expect(send).toHaveBeenLastCalledWith({})],
    ["toHaveReturnedWith", (send) => expect(send).toHaveReturnedWith(1)],
  ])("%s shows no secret", async ([, assertion], { journal }) => {
    const send = journal.record("send", (request: object) => request);
    send({ apiKey: SECRET, note: `uses ${SECRET}` });
    const failure = String(await failureOf(() => assertion(send)));
    expect([failure.includes("uses ***"), failure.includes(SECRET.slice(0, 8))]).toEqual([true, false]);
  });
});

test("an AWS command shows its name and input", () => {
  class PutObjectCommand {
    middlewareStack = { add() {} };
    serialize = () => {};
    input = { Bucket: "b", Key: "a.txt" };
  }
  expect(shown(new PutObjectCommand())).toBe('PutObjectCommand { Bucket: "b", Key: "a.txt" }');
});

test("Drizzle's tables and conditions show as SQL does, less a secret", () => {
  const users = pgTable("users", { name: text(), password: text() });
  expect(shown([users, and(eq(users.name, "ada"), eq(users.password, SECRET))])).toBe(
    '[users, (name = "ada" and password = ***)]',
  );
});
