import { writeFile } from "node:fs/promises";
import { createTransport } from "nodemailer";

/** The program of report-ports.ts, as it is written without ports. */
export async function report(id: number): Promise<void> {
  const url = `https://api.test/reports/${id}`;
  let response = await fetch(url);
  if (!response.ok) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    response = await fetch(url);
  }
  const { title } = (await response.json()) as { title: string };
  await writeFile(`/report-${id}.txt`, title);
  await createTransport().sendMail({ from: "app@example.com", to: "ada@example.com", subject: title });
}
