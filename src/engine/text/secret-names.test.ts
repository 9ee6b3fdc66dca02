import { expect, test } from "vitest";
import { isSecret, nameBefore, nameOfField, secretInWord } from "./secret-names.js";

test.for([
  ["/keys/server.pem", true],
  ["/home/ada/.ssh/id_ed25519", true],
  ["/config/token.json", true],
  ["/home/ada/.ssh/id_rsa.pub", false],
  ["/slides/talk.keynote", false],
  ["/src/token.mjs", false],
] as const)("the file %s holds a secret: %s", ([path, holdsOne]) => {
  expect(isSecret(path, "text")).toBe(holdsOne);
});

test.for([
  ["--token", "token"],
  ["Your token:", "token"],
  ["Your token: ", "token"],
  ["--token=abc", undefined],
  ["next-token", undefined],
] as const)("in a list, %j names the next item %s", ([before, name]) => {
  expect(nameBefore([before, "value", "more"], 1)).toBe(name);
});

test.for<[unknown[], string | undefined]>([
  [["token", "x"], "token"],
  [["a", "x"], "a"],
  [["my token", "x"], undefined],
  [["token please", "x"], undefined],
  [["-t", "x"], "t"],
  [["--token", "--verbose"], undefined],
  [["--token", "-V"], undefined],
  [["--token", "-1-a"], "token"],
  [["token:", "-v"], "token"],
  [["--password-stdin", "x"], undefined],
  [[1, "x"], undefined],
])("in %j, the second item goes by %s", ([list, name]) => {
  expect(nameBefore(list, 1)).toBe(name);
});

test.for([
  ["deploy --token x", "x"],
  ["deploy --name x", undefined],
  ["echo token: x", undefined],
  ["mysql -pxy", "xy"],
  ["/usr/bin/mariadb-dump -h db -pxy", "xy"],
  ["mysql -p shop", undefined],
  ["mysql --skip-pager", undefined],
  ["notmysql -pxy", undefined],
  ["mysql/run -pxy", undefined],
  ["sshpass -p xy", "xy"],
  ["/bin/mongodump -pxy", "xy"],
  ["mongo --no-pager", undefined],
  ["mongo/run -p 80", undefined],
  ["notmongo -p 80", undefined],
  ["redis-cli -a xy", "xy"],
  ["/bin/valkey-cli -a xy", "xy"],
  ["redis-cli -h xy", undefined],
  ["redis-client -a xy", undefined],
  ["my-redis-cli -a xy", undefined],
  ["docker login -p xy", "xy"],
  ["docker login -u ada", undefined],
  ["docker relogin -p 80", undefined],
  ["docker logins -p 80", undefined],
  ["curl --user ada:xy", "xy"],
  ["curl -u https://a.test", undefined],
  ["env API_KEY=xy", "xy"],
  ["env NAME=xy", undefined],
  ["echo ?token=xy", undefined],
  ["curl -H X-Api-Key:xy", "xy"],
  ["echo token:xy", undefined],
] as const)("the secret at the end of `%s` is %s", ([command, secret]) => {
  const words = command.split(" ");
  expect(secretInWord(words, words.length - 1)).toBe(secret);
});

test("a password flag counts only after its program", () => {
  expect(secretInWord(["time", "-pxy", "mysql"], 1)).toBe(undefined);
});

test.for<[string, unknown, boolean]>([
  ["PWD", "/app", false],
  ["dbPwd", "x", true],
  ["cardPin", 1234, true],
  ["passcode", 1234n, true],
  ["pinCount", 4, false],
  ["token", 4, false],
  ["token", { id: 1 }, true],
  ["token", null, false],
  ["token", true, false],
  ["/token.js.bak", "x", true],
  ["/a.pem/readme", "x", false],
])("%s holding %s is a secret: %s", ([name, value, isOne]) => {
  expect(isSecret(name, value)).toBe(isOne);
});

test.for([
  ["value", "name", "TOKEN"],
  ["Value", "Name", "TOKEN"],
  ["value", "key", "TOKEN"],
  ["Value", "Key", "TOKEN"],
  ["ParameterValue", "ParameterKey", "TOKEN"],
  ["value", "label", "value"],
  ["oldValue", "name", "oldValue"],
  ["values", "name", "values"],
])("the field %s, beside a %s of TOKEN, goes by %s", ([key, other, name]) => {
  expect(nameOfField(key, (asked) => ({ [other!]: "TOKEN" })[asked])).toBe(name);
});
