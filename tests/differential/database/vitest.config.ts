import base from "../../../vitest.config.js";

// These need a PostgreSQL server on this machine, at TEST_DATABASE_URL. `.ci/integration` starts one.
export default { resolve: base.resolve, test: { testTimeout: 120_000, fileParallelism: false } };
