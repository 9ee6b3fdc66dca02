import { expect, test } from "vitest";
import { checkContract } from "../../contracts/contract.js";
import { fsContract, fsPermissionsContract } from "../../contracts/fs.js";
import { createFakePorts } from "../ports.js";

const fresh = () => createFakePorts({ files: { "/work": { directory: true } } }).fs;

test.for([...fsContract, ...fsPermissionsContract])("the fake: $name", ({ run }) =>
  run({ fs: fresh(), directory: "/work" }),
);

test("the contract fails a fake whose rm follows links", async () => {
  const checking = checkContract(fsContract, (run) => {
    const fs = fresh();
    const rm: typeof fs.rm = async (path, options) =>
      fs.rm(fs.existsSync(path) ? fs.realpathSync(path) : path, options);
    return run({ fs: { ...fs, rm }, directory: "/work" });
  });
  await expect(checking).rejects.toThrow(/^1 of \d+ contract cases failed:\n- rm of a link/);
});

test("the permissions contract fails a fake whose chmod does nothing", async () => {
  const checking = checkContract(fsPermissionsContract, (run) =>
    run({ fs: { ...fresh(), chmod: async () => {} }, directory: "/work" }),
  );
  await expect(checking).rejects.toThrow("3 of 3 contract cases failed");
});
