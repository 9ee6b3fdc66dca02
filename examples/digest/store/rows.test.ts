import { createInsertSchema } from "drizzle-zod";
import { expect, test } from "stillport/vitest";
import { z } from "zod";
import { COMET } from "../app/world.fixture.js";
import { fromRows, toArticleRows, toHeaderRow } from "./rows.js";
import { articles, digests } from "./schema.js";

test.for([COMET, { ...COMET, status: "placeholder", overview: null } as const])(
  "the header of a $status digest fills its table",
  (digest) => {
    expect(toHeaderRow(digest)).toFitSchema(createInsertSchema(digests));
  },
);

test("articles fill their table, with a summary or without, and are ranked from 1", () => {
  const rows = toArticleRows(COMET);
  expect(rows).toFitSchema(z.array(createInsertSchema(articles)));
  expect(rows.map(({ rank }) => rank)).toEqual([1, 2, 3]);
});

test("rows in any order give the digest back", () => {
  expect(fromRows(toHeaderRow(COMET), toArticleRows(COMET).toReversed())).toEqual(COMET);
});
