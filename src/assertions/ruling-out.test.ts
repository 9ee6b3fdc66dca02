import { P } from "ts-pattern";
import { z } from "zod";
import { expect, test } from "../vitest/index.js";

const ADA = "ada@example.com";

test.for([
  [[ADA], ADA],
  [`Ada <${ADA}>`, ADA],
  [{ name: "Ada", address: ADA }, ADA],
  [`bob@example.com, ${ADA}`, ADA],
  [ADA, [ADA]],
  [["bob@example.com", ADA], expect.stringContaining("ada@")],
] as const)("a mail to %j is not ruled out by its spelling", async ([given, to], { email }) => {
  await email.send({ to: given as string, subject: "Hi" });
  const toAda = expect.arrayContaining([expect.objectContaining({ to })]);
  expect(() => expect(email).not.toHaveSent(toAda)).toThrow("were expected not to");
  expect(() => expect(email).toHaveSent([expect.not.objectContaining({ to })])).toThrow("not as expected");
  expect(() => expect(email).toHaveSent(toAda)).toThrow("not as expected");
  expect(email).not.toHaveSent(expect.arrayContaining([{ to: "da@example.com" }, { cc: ADA }]));
});

test("an item that is ruled out matches a record with more fields", async ({ http }) => {
  const charge = { method: "POST", url: "https://pay.test/charges" };
  http.post(charge.url, { status: 204 });
  await http.fetch(charge.url, { method: "POST", body: '{"cents":9}', headers: { key: "k" } });
  expect(() => expect(http).not.toHaveRequested(expect.arrayContaining([charge]))).toThrow("expected not to");
  expect(() => expect(http).toHaveRequested(expect.not.arrayContaining([charge]))).toThrow("not as expected");
  expect(http).not.toHaveRequested(expect.arrayContaining([{ ...charge, json: { cents: 8 } }]));
  expect(http).not.toHaveRequested([charge]);
});

test("a pattern for text in place of the list is refused when only an argument holds the text", ({
  logger,
}) => {
  logger.error("Failed", new Error("Refused", { cause: "hunter2" }));
  expect(() => expect(logger).toHaveLogged(P.not(P.string.includes("hunter2")) as never)).toThrow(
    "takes the whole list",
  );
});

test("toFitSchema refuses an empty list of rows", () => {
  expect(() => expect([]).toFitSchema(z.array(z.object({ name: z.string() })))).toThrow("no row to check");
});
