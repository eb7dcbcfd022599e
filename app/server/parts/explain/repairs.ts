import * as z from "zod";
import { Proposals } from "../../../../authoring/repair/proposals.ts";
import { repairReportSchema } from "../../../../authoring/repair/report.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

const params = z.object({ id: z.string() });
const repairAnswer = repairReportSchema.extend({
  proposal: z.string().optional().describe("What to send in order to accept it. None if nothing changes."),
});

export function repairRoutes(context: ServerContext): Route[] {
  const proposals = new Proposals(context, context.operations.module("authoring"));
  return [
    route({
      method: "POST",
      path: "/api/tasks/:id/repair",
      summary: "Compare today's pages with the last good ones, and propose a repair of the task's rule",
      access: "admin",
      params,
      response: repairAnswer,
      handle: ({ params: { id }, signal }) => proposals.propose(id, signal),
    }),
    route({
      method: "POST",
      path: "/api/tasks/:id/repair/accept",
      summary: "Save a proposed repair in the task's rule file",
      access: "admin",
      params,
      body: z.strictObject({ proposal: z.string().regex(/^\d{1,15}-\w+$/) }),
      async handle({ params: { id }, body, caller, signal }) {
        await context.audit(caller, "task.repair", id, await proposals.accept(id, body.proposal, signal));
      },
    }),
  ];
}
