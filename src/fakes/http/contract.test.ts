import { checkContract, httpContract, type HttpSubject } from "../../contracts/index.js";
import { expect, test } from "../../vitest/index.js";
import { createFakePorts, type FakeHttp } from "../index.js";

function subject(http: FakeHttp): HttpSubject {
  let origins = 0;
  return {
    http,
    serve(app) {
      http.serve(`https://${++origins}.test`, app);
      return `https://${origins}.test`;
    },
    closedOrigin() {
      http.refuse("https://closed.test");
      return "https://closed.test";
    },
  };
}

test.for(httpContract)("$name", ({ run }, { http }) => run(subject(http)));

test("the contract fails a fetch that follows every redirect", async () => {
  const check = checkContract(httpContract, (run) => {
    const { http } = createFakePorts();
    return run({
      ...subject(http),
      http: { fetch: (input, init) => http.fetch(input, { ...init, redirect: "follow" }) },
    });
  });
  await expect(check).rejects.toThrow("1 of 19 contract cases failed:\n- redirects can be shown or refused");
});
