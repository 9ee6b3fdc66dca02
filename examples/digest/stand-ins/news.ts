const PAGES: Readonly<Record<string, string>> = {
  "/a/dawn": "The comet will be visible before dawn all week. Look low in the east.",
  "/a/tail": "Its tail has doubled in length since Monday. Astronomers credit a burst of dust.",
  "/a/quiz": "Which comet are you? Take our quiz.",
};

const listing = (path: string, title: string, publisher: string, score: number) => ({
  path,
  title,
  publisher,
  score,
});

const EVENTS: Readonly<Record<string, { title: string; articles: ReturnType<typeof listing>[] }>> = {
  comet: {
    title: "A bright comet",
    articles: [
      listing("/a/quiz", "Which comet are you?", "Sky Daily", 20),
      listing("/a/tail", "The tail grows", "Orbit Weekly", 80),
      listing("/a/dawn", "When to look", "Sky Daily", 90),
      listing("/a/gone", "Comets in history", "The Almanac", 60),
    ],
  },
  blackout: { title: "A power cut", articles: [listing("/a/gone", "Lights out", "The Almanac", 50)] },
};

/**
 * A made-up news service, for `http.serve` or a real server. One of the best articles on `comet` is gone, and so
 * is every article on `blackout`. A suffix makes a fresh event with the same articles, as in `comet-2`.
 */
export function news(request: Request): Response {
  const { origin, pathname } = new URL(request.url);
  const event = EVENTS[/^\/events\/(comet|blackout)\b/.exec(pathname)?.[1] ?? ""];
  if (event) {
    const articles = event.articles.map(({ path, ...rest }) => ({ url: origin + path, ...rest }));
    return Response.json({ ...event, articles });
  }
  const page = PAGES[pathname];
  if (!page) return new Response(null, { status: 404 });
  const html = `<body><nav>Home</nav><article><p>${page}</p></article></body>`;
  return new Response(html, { headers: { "content-type": "text/html" } });
}
