import { env, wirePorts } from "stillport/context";
import { serverSchema } from "../../config.js";
import { adaptersFor, connectPostgres } from "../../wiring.js";

export default function wire(): void {
  const config = env.parse(serverSchema);
  wirePorts(adaptersFor(config, connectPostgres(config.DIGEST_DATABASE_URL)));
}
