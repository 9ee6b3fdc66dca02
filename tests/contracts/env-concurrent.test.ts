import type { Ports } from "stillport";
import { describe, test } from "stillport/vitest";
import { vi } from "vitest";

const TENANTS = Array.from({ length: 20 }, (_, index) => `tenant-${index}`);

async function whoAmI({ env, http }: Pick<Ports, "env" | "http">) {
  const response = await http.fetch("https://api.test/me", { headers: { "x-tenant": env.get("TENANT")! } });
  return response.text();
}

/** Each caller waits until all have called, which proves that the tests overlap. */
function barrier(size: number) {
  const waiting: (() => void)[] = [];
  return () =>
    new Promise<void>((resolve) => {
      if (waiting.push(resolve) === size) for (const release of waiting) release();
    });
}

vi.setConfig({ maxConcurrency: TENANTS.length });

describe("20 concurrent tests, each with its own value of one variable and its own reply on one route", () => {
  const allArranged = barrier(TENANTS.length);
  const allActed = barrier(TENANTS.length);

  test.concurrent.for(TENANTS)(
    "%s sees only its own",
    async (tenant, { ports, env, http, journal, expect }) => {
      env.set({ variables: { TENANT: tenant } });
      http.get("https://api.test/me", { text: `hello, ${tenant}` });
      await allArranged();

      const greeting = await whoAmI(ports);
      await allActed();

      expect(greeting).toBe(`hello, ${tenant}`);
      expect(http.requests.map(({ headers }) => headers["x-tenant"])).toEqual([tenant]);
      expect(journal.calls.map(({ port }) => port)).toEqual(["env", "http"]);
    },
  );
});
