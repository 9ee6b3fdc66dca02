import { describe, expect } from "stillport/vitest";
import { chooseBest, fetchEvent, scrape } from "./news.js";
import { test } from "./test.fixture.js";

const listing = (name: string, publisher = name) => ({
  url: `https://pages.test/${name}`,
  title: name,
  publisher,
});
const scored = (name: string, score: number, publisher = name) => ({ ...listing(name, publisher), score });
const EVENT = "https://news.test/events/comet";

describe("chooseBest", () => {
  test("takes the five highest scores, and keeps ties in order", () => {
    const listings = [1, 9, 5, 5, 7, 2, 8].map((score, index) => scored("abcdefg"[index]!, score));
    expect(chooseBest(listings)).toEqual(["b", "g", "e", "c", "d"].map((name) => listing(name)));
  });

  test("takes each publisher and each URL once", () => {
    const listings = [scored("a", 1, "Sky"), scored("b", 3, "Sky"), scored("b", 2, "Orbit")];
    expect(chooseBest(listings)).toEqual([listing("b", "Sky")]);
  });
});

describe("fetchEvent", () => {
  test("drops a bad listing, and makes each title one line", async ({ http }) => {
    const articles = [{ ...scored("a", 2), url: "ftp://pages.test/a" }, "junk", scored("b", 1)];
    http.get(EVENT, { json: { title: " A\r\nbright\0comet", articles } });
    expect(await fetchEvent("comet")).toEqual({
      id: "comet",
      title: "A bright comet",
      articles: [listing("b")],
    });
  });

  test("names what is wrong with a reply of the wrong shape", async ({ http }) => {
    http.get(EVENT, { json: { title: "A bright comet" } });
    await expect(fetchEvent("comet")).rejects.toMatchObject({
      name: "FatalError",
      message: expect.stringMatching(/is not an event: .* at articles$/),
    });
  });
});

describe("scrape", () => {
  test.for([
    {
      html: "<p>Buy</p><article><h1>Dawn</h1>Fish &amp; <a href='/x'>chips</a></article>",
      text: "Dawn Fish & chips",
    },
    {
      html: "<title>Sky</title><nav>Home</nav><script>track()</script><p>Look east.</p>",
      text: "Look east.",
    },
  ])("reads $text", async ({ html, text }, { http }) => {
    http.get("/a", { text: html });
    expect(await scrape(listing("a"))).toEqual({ ...listing("a"), text });
  });

  test("keeps only the start of a long article", async ({ http }) => {
    http.get("/a", { text: "word ".repeat(2000) });
    expect((await scrape(listing("a"))).text).toHaveLength(8000);
  });

  test.for([
    { reply: { status: 404 }, name: "FatalError", words: "answered 404" },
    { reply: { status: 408 }, name: "RetryableError", words: "answered 408" },
    { reply: { status: 429 }, name: "RetryableError", words: "answered 429" },
    { reply: { status: 500 }, name: "RetryableError", words: "answered 500" },
    { reply: { text: "<nav>Home</nav>" }, name: "FatalError", words: "has no text" },
    {
      reply: { body: new Uint8Array(5_000_001) },
      name: "FatalError",
      words: "is larger than 5000000 bytes",
    },
  ])("a page that $words is a $name", async ({ reply, name, words }, { http }) => {
    http.get("/a", reply);
    await expect(scrape(listing("a"))).rejects.toMatchObject({
      name,
      message: `https://pages.test/a ${words}`,
    });
  });

  test("gives up on a silent server after 15 seconds", async ({ http, clock }) => {
    http.get("/a", () => new Promise(() => {}));
    await expect(clock.run(() => scrape(listing("a")))).rejects.toMatchObject({
      name: "RetryableError",
      message: expect.stringContaining("timeout"),
    });
    expect(clock.monotonic()).toBe(15_000);
  });
});
