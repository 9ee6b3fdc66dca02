import { createSystemClock } from "stillport/adapters";
import { clockContract } from "stillport/contracts";
import { test } from "vitest";

test.for(clockContract)("on the system clock, $name", ({ run }) => run(createSystemClock()));
