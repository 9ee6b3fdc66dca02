import { fsErrors } from "stillport/fakes";
import { expect } from "stillport/vitest";
import { render, saveReport } from "./report.js";
import { test } from "./test.fixture.js";
import { COMET } from "./world.fixture.js";

test("a report lists every article, and says which could not be read", () => {
  expect(render(COMET)).toMatchInlineSnapshot(`
    "A bright comet

    Reports from Sky Daily and Orbit Weekly.

    1. When to look (Sky Daily)
       The comet will be visible before dawn all week.
       https://news.test/a/dawn

    2. The tail grows (Orbit Weekly)
       Its tail has doubled in length since Monday.
       https://news.test/a/tail

    3. Comets in history (The Almanac)
       This article could not be read.
       https://news.test/a/gone
    "
  `);
});

test("saving makes the directory, and leaves only the report", async ({ fs }) => {
  expect(await saveReport(COMET)).toBe("/reports/comet.txt");
  expect(fs).toHaveFiles({ "/reports/comet.txt": render(COMET) });
});

test("a write that fails leaves the old report, and no draft", async ({ fs, journal }) => {
  fs.seed({ "/reports/comet.txt": "Old" });
  journal.on(fs.writeFile).rejects(fsErrors.diskFull(), { afterEffect: true });
  await expect(saveReport(COMET)).rejects.toMatchObject({ code: "ENOSPC" });
  expect(fs).toHaveFiles({ "/reports/comet.txt": "Old" });
});
