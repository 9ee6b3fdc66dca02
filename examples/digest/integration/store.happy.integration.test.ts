// npm run test:integration:happy
// Needs: a PostgreSQL server on this machine, named by TEST_DATABASE_URL. `.ci/integration` starts one.
// PGlite has one connection, so only here do the contract's concurrent cases really race.
import { storeContract } from "../store/contract.fixture.js";
import { createDrizzleStore } from "../store/store.drizzle.js";
import { freshEvent, test } from "./stack.fixture.js";

test.for(storeContract)("on PostgreSQL, $name", ({ run }, { db }) =>
  run({ store: createDrizzleStore(db), eventId: freshEvent("contract") }),
);
