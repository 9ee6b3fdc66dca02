const HOSTS = new Set(["api.openai.com", "api.anthropic.com", "ai-gateway.vercel.sh"]);
/** OpenAI's hosts for data residency, such as `eu.api.openai.com`. */
const REGIONAL = /^[a-z]{2}\.api\.openai\.com$/;

/** Whether this is the API of OpenAI, Anthropic or Vercel's AI Gateway, which `ai.fetch` answers over the bridge. */
export function isAiHost({ hostname }: URL): boolean {
  return HOSTS.has(hostname) || REGIONAL.test(hostname);
}
