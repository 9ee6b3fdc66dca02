import { defineHandler, getValidatedRouterParams, HTTPError } from "nitro/h3";
import { getRun } from "workflow/api";
import { z } from "zod";

/** Says how a run stands, with its result or its error once it has ended. */
export default defineHandler(async (event) => {
  const { id } = await getValidatedRouterParams(event, z.object({ id: z.string().regex(/^\w+$/) }));
  const run = getRun(id);
  if (!(await run.exists)) throw new HTTPError({ status: 404, message: "There is no such run." });
  const status = await run.status;
  if (status === "completed") return { status, result: await run.returnValue };
  if (status === "failed")
    return { status, error: await run.returnValue.catch(({ message }: Error) => message) };
  return { status };
});
