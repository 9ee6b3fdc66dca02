import { expect, test } from "vitest";
import { Redactor } from "../text/redactor.js";
import { showArguments } from "./show-call.js";

test.for<[string, unknown[], string]>([
  ["db.find", [1, undefined, 2, undefined], "1, undefined, 2"],
  ["db.find", [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10], "0, 1, 2, 3, 4, 5, 6, 7, 8, 9"],
  ["users.setPassword", ["ada", "x", 1], '"ada", ***, 1'],
  ["verifyToken", ["x"], "***"],
  ["users.setName", ["ada", "x"], '"ada", "x"'],
  ["users.unsetPassword", ["ada"], '"ada"'],
  ["settings.getPassword", ["ada"], '"ada"'],
  ["auth.logIn", ["ada", "x"], '"ada", ***'],
  ["auth.sign_up", ["ada", "x"], '"ada", ***'],
  ["auth.signup", ["ada", "x"], '"ada", ***'],
  ["db.run", ["mysql", "-pVn4wQ7pX"], '"mysql", "-p***"'],
  ["auth.signIn", ["ada", 1], '"ada", 1'],
  ["login.note", ["ada", "x"], '"ada", "x"'],
  ["cache.set", ["token", "x", 60], '"token", ***, 60'],
  ["cache.hset", ["ada", "token", "x"], '"ada", "token", ***'],
  ["log.write", ["a", "token", "b", "c"], '"a", "token", "b", "c"'],
  ["shell.run", ["mysql", ["-pVn4wQ7pX"]], '"mysql", ["-p***"]'],
])("%s with %j shows %s", ([name, args, shown]) => {
  expect(showArguments(name, args, new Redactor())).toBe(shown);
});
