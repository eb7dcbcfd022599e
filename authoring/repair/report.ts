import * as z from "zod";
import { trialReportSchema } from "../trial/report.ts";

const part = { filter: z.string(), part: z.enum(["rows", "key", "page"]), key: z.string().optional() };

export const repairReportSchema = z.object({
  task: z.string(),
  changes: z.array(z.object({ ...part, evidence: z.string() })),
  abstentions: z.array(z.object({ ...part, reason: z.string() })).describe("What is broken and was left alone."),
  diff: z.string().describe("Unified. Empty if nothing changes."),
  text: z.string().describe("The repaired rule."),
  trial: trialReportSchema.describe("What the repaired rule gives."),
});

export type RepairReport = z.infer<typeof repairReportSchema>;
export type Part = Pick<RepairReport["changes"][number], "filter" | "part" | "key">;
