// With a name, runs that endless program and prints how it was stopped. Without, prints the names.
import { createFakePorts } from "stillport/fakes";
import { failureOf, kilobytes, row, rows } from "../features/feature.ts";

const { ai, clock, email, fs, http, journal, logger, subprocess, workflow } = createFakePorts();
const URL = "https://api.test/things";
const MAIL = { from: "app@example.com", to: "ada@example.com", subject: "Hello" };
const ASK = { model: "openai/gpt-5", prompt: "Say hello" };
const repo = journal.record("repo", { find: async (id: number) => row(id), all: async () => rows(20) });

/** 10 kB of text that is new each time, as rendered text is. */
const page = (): string => JSON.stringify(kilobytes(10));

async function forever(step: () => unknown): Promise<never> {
  for (;;) await step();
}

/** Catches every failure, Stillport's refusal included. */
const retryForever = (step: () => Promise<unknown>): Promise<never> => forever(() => step().catch(() => {}));

const RUNAWAYS: Record<string, () => Promise<unknown>> = {
  "an interval": () => new Promise(() => clock.setInterval(() => {}, 10)),
  "a loop of sleeps": () => forever(() => clock.sleep(10)),
  "a loop of workflow sleeps": () => forever(() => workflow.sleep("1s")),
  "a wait for the clock to change": () => forever(() => clock.now()),
  "a poll of a user's port": () => forever(() => repo.find(1)),
  "a poll of a user's port that gives 20 rows": () => forever(() => repo.all()),
  "a poll of a file": () => forever(() => fs.exists("/done")),
  "a retry of a missing file": () => retryForever(() => fs.readFile("/missing")),
  "a loop of 10 kB appends": () => forever(() => fs.appendFile("/log", page())),
  "a loop of log entries": () => forever(() => logger.info("Waiting", row(1))),
  "a loop of log entries with 20 rows": () => forever(() => logger.info("Waiting", rows(20))),
  "a retry of a 10 kB POST": () => {
    http.post(URL, { status: 503 });
    return forever(() => http.fetch(URL, { method: "POST", body: page() }));
  },
  "a retry of a 503": () => {
    http.post(URL, { status: 503, json: { error: "busy" } });
    return forever(async () =>
      (await http.fetch(URL, { method: "POST", body: JSON.stringify(row(1)) })).json(),
    );
  },
  "a retry of a handler's 503, with a timeout": () => {
    http.get(URL, () => ({ status: 503 }));
    return forever(() => http.fetch(URL, { signal: clock.timeout(5000) }));
  },
  "a retry of a refused connection": () => {
    http.refuse("https://api.test");
    return retryForever(() => http.fetch(URL));
  },
  "a retry of a URL with no route": () => retryForever(() => http.fetch(URL)),
  "a body with no end": async () => {
    http.get(URL, {
      *body() {
        for (;;) yield "A line of text\n";
      },
    });
    return (await http.fetch(URL)).text();
  },
  "a redirect loop": () => {
    http.get(URL, { status: 302, headers: { location: URL } });
    return http.fetch(URL);
  },
  "a link loop": () => {
    fs.seed({ "/a": { symlink: "b" }, "/b": { symlink: "a" } });
    return fs.readFile("/a");
  },
  "a listing through links that loop": () => {
    fs.seed({ "/d/a": { symlink: "." }, "/d/b": { symlink: "." } });
    return fs.readdir("/d", { recursive: true });
  },
  "a loop of mails": () => forever(() => email.send(MAIL)),
  "a loop of 10 kB mails": () => forever(() => email.send({ ...MAIL, html: page() })),
  "a retry of a refused mail": () => {
    email.refuse(MAIL.to, 451);
    return retryForever(() => email.send(MAIL));
  },
  "a retry of a command": () => {
    subprocess.command(["make"], { exitCode: 1 });
    return forever(() => subprocess.run("make"));
  },
  "a loop of prompts": () => {
    ai.reply("Not yet");
    return forever(() => ai.generateText(ASK));
  },
  "a loop of streamed prompts": () => {
    ai.reply("Not yet");
    return forever(() => ai.streamText(ASK).text);
  },
  "a retry of a rate-limited model": () => {
    ai.reply({ error: { status: 429 } });
    return retryForever(() => ai.generateText(ASK));
  },
};

const name = process.argv[2];
if (name === undefined) console.log(JSON.stringify(Object.keys(RUNAWAYS)));
else {
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  const { message, cause } = await failureOf(() => clock.run(RUNAWAYS[name]!));
  const { user, system } = process.cpuUsage(cpu);
  const words = cause instanceof Error ? `${message}: ${cause.message}` : message;
  const bytes = process.resourceUsage().maxRSS * 1024;
  console.log(JSON.stringify({ wall: performance.now() - start, cpu: (user + system) / 1000, bytes, words }));
}
