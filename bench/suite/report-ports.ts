import type { Ports } from "stillport";

/** Fetches a report, with one retry, then saves it and announces it. */
export async function report({ http, clock, fs, email }: Ports, id: number): Promise<void> {
  const url = `https://api.test/reports/${id}`;
  let response = await http.fetch(url);
  if (!response.ok) {
    await clock.sleep(1000);
    response = await http.fetch(url);
  }
  const { title } = (await response.json()) as { title: string };
  await fs.writeFile(`/report-${id}.txt`, title);
  await email.send({ from: "app@example.com", to: "ada@example.com", subject: title });
}
