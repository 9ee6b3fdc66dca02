import { errorOf } from "../../assertions/failure.fixture.js";
import { expect, test } from "../../vitest/index.js";
import { Redactor } from "./redactor.js";
import { isSecretName } from "./secret-names.js";

const mask = (text: string) => new Redactor().mask(text);

test.for([
  ['DB_PASSWORD="two words" A="b"', 'DB_PASSWORD="***" A="b"'],
  [`X_PASSWORD='it"s'`, "X_PASSWORD='***'"],
  ["DB_PASS=abc APP_KEY='abc'", "DB_PASS=*** APP_KEY='***'"],
  [
    "A = b\n  aws_secret_access_key = abc\nexport TOKEN =abc",
    "A = b\n  aws_secret_access_key = ***\nexport TOKEN =***",
  ],
  ["{ password: 'abc', user: 'ada' }", "{ password: '***', user: 'ada' }"],
  ["{ 'x-api-key': `abc` }", "{ 'x-api-key': `***` }"],
  [
    '{"pass":"abc","pin" : "12","cvv":123,"maxTokens":5}',
    '{"pass":"***","pin" : "***","cvv":***,"maxTokens":5}',
  ],
  [String.raw`{"password":"a\"b\\","c":"d"}`, '{"password":"***","c":"d"}'],
  [
    'name="password"\r\n\r\na\r\nb\r\n--x\r\nname="user"\r\n\r\nada',
    'name="password"\r\n\r\n***\r\n--x\r\nname="user"\r\n\r\nada',
  ],
  [
    'name="ssh_key"; filename="a"\r\nContent-Type: a/b\r\n\r\nabc',
    'name="ssh_key"; filename="a"\r\nContent-Type: a/b\r\n\r\n***',
  ],
  ["https://hooks.slack.com/services/T0/B0/abc x", "https://hooks.slack.com/services/*** x"],
  ["https://discord.com/api/webhooks/123/abc", "https://discord.com/api/webhooks/***"],
])("masks %j", ([text, masked]) => {
  expect(mask(text!)).toBe(masked);
});

test.for([
  '{"bypass":"a","spin":1,"author":"ada","key":"a","password":""}',
  "const token = await next();",
  "token == other",
  'name="password"\r\n\r\n\r\n--x',
  'name="a"; filename="token"\r\n\r\nabc',
  "https://a.test/api/webhooks/1/retry",
])("leaves %j", (text) => {
  expect(mask(text)).toBe(text);
});

test("a variable that holds a webhook is a secret, and what handles one is not", () => {
  const names = [
    "SLACK_WEBHOOK",
    "WEBHOOK",
    "webhookUri",
    "handleWebhook",
    "webhook",
    "/webhook",
    "WEBHOOK_ID",
  ];
  expect(names.filter(isSecretName)).toEqual(names.slice(0, 3));
});

test("a form's password is not in a failure", async ({ http }) => {
  const body = new FormData();
  body.set("password", "hunter2");
  http.post("*", {});
  await http.fetch("https://a.test/", { method: "POST", body });
  const expected = [{ method: "POST", url: "https://a.test/", text: "" }];
  const { message } = errorOf(() => expect(http).toHaveRequested(expected));
  expect(message).toContain("***");
  expect(message).not.toContain("hunter2");
});
