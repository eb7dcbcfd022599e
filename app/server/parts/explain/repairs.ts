import { readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { type RepairReport, repairReportSchema } from "../../../../authoring/repair/report.ts";
import { ConflictError } from "../../../../engine/errors.ts";
import { digestOf } from "../../../../engine/values.ts";
import { decodeRule } from "../../../../services/tasks/rule-text.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";
import { abridge } from "./trials.ts";

const REPAIR_TIMEOUT_MS = 300_000;

const params = z.object({ id: z.string() });
const repairAnswer = repairReportSchema.extend({
  proposal: z.string().optional().describe("What to send in order to accept it. None if nothing changes."),
});

export function repairRoutes(context: ServerContext): Route[] {
  const { location, node } = context.state;
  /** A proposal is made again from the pages that were cached for it, so that nothing need be stored. */
  const propose = async (
    task: string,
    freshSince: number,
    signal: AbortSignal,
  ): Promise<{ name: string; report: RepairReport; proposal: string }> => {
    const { file, params: values } = context.tasks.get(task).source;
    const name = path.relative(context.rulesFolder, file).replaceAll(path.sep, "/");
    const text = decodeRule(await readFile(file));
    const order = { state: { location, node }, file, name, text, task, params: values, freshSince };
    const report = await context.operations.call("explain", "repairRule", order, {
      timeoutMs: REPAIR_TIMEOUT_MS,
      signal,
    });
    // Someone may have saved the rule in the meantime.
    return { name, report, proposal: `${freshSince}-${digestOf([decodeRule(await readFile(file)), report.text])}` };
  };
  return [
    route({
      method: "POST",
      path: "/api/tasks/:id/repair",
      summary: "Compare today's pages with the last good ones, and propose a repair of the task's rule",
      access: "admin",
      params,
      response: repairAnswer,
      async handle({ params: { id }, signal }) {
        const { report, proposal } = await propose(id, Date.now(), signal);
        return { ...report, trial: abridge(report.trial), proposal: report.diff ? proposal : undefined };
      },
    }),
    route({
      method: "POST",
      path: "/api/tasks/:id/repair/accept",
      summary: "Save a proposed repair in the task's rule file",
      access: "admin",
      params,
      body: z.strictObject({ proposal: z.string().regex(/^\d{1,15}-\w+$/) }),
      async handle({ params: { id }, body, caller, signal }) {
        const { name, report, proposal } = await propose(id, parseInt(body.proposal), signal);
        if (proposal !== body.proposal || !report.diff)
          throw new ConflictError(
            "proposal-changed",
            "the rule or its pages have changed since that repair was proposed; ask for it again",
          );
        await context.tasks.save(name, report.text);
        await context.audit({ by: caller.name, action: "task.repair", subject: id, detail: report.diff });
      },
    }),
  ];
}
