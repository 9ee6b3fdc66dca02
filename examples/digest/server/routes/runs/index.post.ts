import { defineHandler, readValidatedBody } from "nitro/h3";
import { start } from "workflow/api";
import { z } from "zod";
import { EVENT_ID } from "../../../app/digest.js";
import { digestWorkflow } from "../../../app/workflow.js";

/** Starts a run, and answers without waiting for it. */
export default defineHandler(async (event) => {
  const { eventId } = await readValidatedBody(event, z.object({ eventId: z.string().regex(EVENT_ID) }));
  const { runId } = await start(digestWorkflow, [eventId]);
  return Response.json({ runId }, { status: 202 });
});
