// Nested settings in a port.
import { describe, expect, test } from "../vitest/index.js";
import { definePort } from "./index.js";

const create = () => ({
  features: { uploads: false, beta: true, quota: { files: 1, bytes: 2 } },
  admins: [{ name: "ada" }],
  rates: new Map([["EUR", { cents: 1 }]]),
  tags: new Set(["a"]),
  mail: { from: "a@a.test", host: "smtp.test", send: (): string => "real" },
});
const real = create();
const config = definePort("config", real);

test("a nested setting is changed alone, and later changes add to it", ({ journal }) => {
  journal.provide(config, { features: { quota: { files: 9 } } });
  journal.provide(config, { features: { uploads: true } });
  expect(config.features).toStrictEqual({ uploads: true, beta: true, quota: { files: 9, bytes: 2 } });
  expect(real.features).toEqual(create().features);
});

test("an assignment outlasts a later provide", ({ journal }) => {
  config.admins = [];
  journal.provide(config, { features: { uploads: true } });
  expect([config.admins, config.features.uploads]).toEqual([[], true]);
});

test("an empty literal and a list replace what was there", ({ journal }) => {
  journal.provide(config, { features: {}, admins: [] });
  expect([config.features, config.admins]).toEqual([{}, []]);
});

test("a group keeps its stubs and constants when only its data is given", ({ journal }) => {
  journal.provide(config, { mail: { from: "b@a.test" } });
  journal.on(config.mail.send).returns("stub");
  expect([config.mail.from, config.mail.host, config.mail.send()]).toEqual(["b@a.test", "smtp.test", "stub"]);
});

describe("a change to nested data", () => {
  test.for([1, 2])("does not reach the next test (%i)", () => {
    expect([config.features, config.admins, config.rates, config.tags]).toEqual(
      Object.values(create()).slice(0, 4),
    );
    expect(config.features).toBe(real.features);
    Object.assign(config.features.quota, { files: 5, added: 1 });
    config.admins[0]!.name = "bob";
    config.admins.push({ name: "eve" });
    config.rates.get("EUR")!.cents = 2;
    config.rates.set("USD", { cents: 3 });
    config.tags.clear();
  });

  test.for([1, 2])("does not reach it from beside a provided setting (%i)", (_run, { journal }) => {
    journal.provide(config, { features: { uploads: true } });
    expect(config.features.quota.files++).toBe(1);
  });
});
