import type { Page, Summary } from "../app/digest.js";

/** No model at all: it reads the agent's prompt, and copies each article's first sentence. */
export function firstSentences(prompt: string): Summary {
  const { event, articles } = JSON.parse(prompt) as { event: string; articles: Page[] };
  return {
    headline: event,
    overview: `Reports from ${articles.map(({ publisher }) => publisher).join(" and ")}.`,
    articles: articles.map(({ url, text }) => ({ url, summary: text.split(/(?<=\.) /, 1).join("") })),
  };
}

/** `firstSentences`, behind OpenAI's chat-completions protocol. */
export async function chatCompletions(request: Request): Promise<Response> {
  const { messages } = (await request.json()) as { messages: { content: string }[] };
  const content = JSON.stringify(firstSentences(messages.at(-1)?.content ?? ""));
  return Response.json({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] });
}
