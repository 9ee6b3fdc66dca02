// Needs the npm registry.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { copyTarball, Project } from "./project.js";

const home = mkdtempSync(join(tmpdir(), "nodemailer-"));
let tarball = "";

beforeAll(() => {
  copyTarball(home);
  tarball = join(home, readdirSync(home)[0]!);
});
afterAll(() => rmSync(home, { recursive: true }));

// The latest nodemailer refuses a sender that is only a name. Versions 6 and 7 send the mail from nobody.
const SCRIPT = `import { createFakePorts } from "stillport/fakes";
  import { createNodemailerEmail } from "stillport/adapters/email";
  const message = { from: "The App", to: "Ada@Example.com, bob" };
  const provider = createNodemailerEmail({ sendMail: async () => ({}) });
  const end = ({ accepted, rejected, code }) => code ?? [accepted, rejected];
  console.log(JSON.stringify([await createFakePorts().email.send(message).then(end, end), end(await provider.send(message))]));`;
const SENT = [["Ada@example.com"], ["bob"]];

test.for([
  { manager: "npm", own: ["nodemailer@6"], outcome: SENT },
  { manager: "pnpm", own: ["nodemailer@7"], outcome: SENT },
  { manager: "npm", own: [], outcome: "EENVELOPE" },
  { manager: "pnpm", own: [], outcome: "EENVELOPE" },
] as const)(
  "under $manager with $own, the fake reads addresses as that nodemailer does",
  async ({ manager, own, outcome }) => {
    const project = new Project(join(home, `${manager}-${own.length}`));
    await project.install(manager, [tarball, ...own]);
    expect(JSON.parse(await project.node(SCRIPT))).toEqual([outcome, SENT]);
  },
);
