import * as z from "zod";
import { DIAGNOSTIC, pageSchemaOf } from "../schemas.ts";

const count = z.number().int();
const time = z.iso.datetime();
const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const recordCounts = z.object({
  new: count,
  changed: count,
  unchanged: count,
  untaken: count,
  missing: count,
  duplicate: count,
  held: count,
});

export const taskParams = z.object({ id: z.string().describe("The task's id") });

const runSummary = z.object({
  run: count,
  task: z.string(),
  status: z.enum(["running", "interrupted", "ok", "failed", "abandoned"]),
  startedAt: time,
  endedAt: time.nullable(),
  pages: z.object({ fetched: count, skipped: count, gone: count, forbidden: count, failed: count }),
  files: count,
  filters: z.record(z.string(), z.object({ rows: count, dropped: count })),
  records: recordCounts.extend({ failed: count }),
  databases: z.record(z.string(), recordCounts),
  review: z.object({ waiting: count, rejected: count }),
  drift: z.array(
    z.object({
      filter: z.string(),
      key: z.string().optional(),
      before: z.number(),
      now: z.number(),
      message: z.string(),
    }),
  ),
});

export const runEntry = runSummary.extend({
  by: z.string().nullable().describe("A user, `schedule` or `restart`. Null for a run that a command began"),
  due: time.nullable().describe("The due time that it served"),
});

export const problem = z.object({
  kind: z.enum(["page", "record", "gone", "forbidden"]).describe("`gone` and `forbidden` pages are no failures"),
  filter: z.string(),
  url: z.string(),
  code: z.string(),
  message: z.string(),
});

const schedule = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("never") }),
  z.object({ kind: z.literal("every"), intervalMs: z.number() }),
  z.object({ kind: z.literal("cron"), expression: z.string() }),
]);

export const taskStatus = z.object({
  id: z.string(),
  file: z.string().describe("Its rule file, within the served folder"),
  version: z.string().describe("A hash of the rule and its plug-ins, as they run on this node"),
  differs: z.boolean().describe("The cluster's leader has another version, so this node takes none of its work"),
  state: z
    .enum(["idle", "waiting", "running", "stopping"])
    .describe("`waiting` means that a run has been asked for and has no process yet"),
  health: z
    .enum(["new", "ok", "drifting", "failing", "broken"])
    .describe("`new` has ended no run; `broken` runs its last good version, since its file has a mistake"),
  error: z.string().nullable().describe("Why the last attempt at a run could not go on"),
  retryAt: time.nullable().describe("When this node will make another attempt"),
  schedule,
  timezone: z.string(),
  pausedBy: z.string().nullable(),
  nextRun: time.nullable().describe("In the past while a due time waits for the run in hand to end"),
  lastRun: runSummary.nullable().describe("The run in hand, if there is one"),
  drift: runSummary.shape.drift.describe("Of the last run that ended"),
  diagnostics: z.array(DIAGNOSTIC).describe("Of the rule file as it is now"),
  recentRuns: z
    .array(runSummary.pick({ run: true, status: true, startedAt: true, endedAt: true, records: true, review: true }))
    .describe("The oldest first"),
});

const column = z.object({
  name: z.string(),
  filter: z.string(),
  key: z.string(),
  type: z.string(),
  array: z.boolean(),
});

export const taskDetail = taskStatus.extend({
  filters: z
    .array(
      z.object({
        id: z.string(),
        parent: z.string().nullable(),
        children: z.array(z.string()),
        class: z.string().nullable(),
        keys: z.array(z.string()),
      }),
    )
    .describe("Parents before their children"),
  columns: z.array(column),
  databases: z.array(
    z.object({
      id: z.string(),
      for: z.string(),
      dialect: z.enum(["sqlite", "postgres", "mysql"]).nullable().describe("Null if it only keeps records for export"),
      table: z.string().nullable(),
      review: z.boolean(),
      isDefault: z.boolean().describe("Records and export give this one unless asked for another"),
    }),
  ),
});

export const ruleCheck = z.object({
  tasks: z.array(z.string()),
  isBroken: z.boolean(),
  diagnostics: z.array(DIAGNOSTIC),
});
export const ruleValidation = ruleCheck.extend({
  inherited: z
    .array(z.string())
    .describe("Those of its tasks that would go on from the records of a deleted task of that id"),
});
export type RuleValidation = z.infer<typeof ruleValidation>;
export const ruleFile = ruleCheck.extend({ name: z.string() });
export const ruleDocument = ruleFile.extend({
  text: z.string(),
  revision: z.string().describe("Send it with a change, which is refused if the file has changed meanwhile"),
});

export const taskList = z.object({
  items: z.array(taskStatus),
  brokenFiles: z.array(ruleFile).describe("Rule files that have a mistake, and no good version to run"),
});

export const taskRecord = z.object({
  hashcode: z.string(),
  database: z.string(),
  publishedAt: time,
  url: z.string().describe("The page that it came from"),
  missingSince: time.nullable().describe("Set while the site no longer has it"),
  values: z.record(z.string(), z.union([scalar, z.array(scalar)])),
});

export const recordChange = z.object({
  id: count,
  change: z.enum(["new", "changed", "missing"]),
  run: count.describe("For an approval, the last run before it"),
  at: time,
  hashcode: z.string(),
  url: z.string(),
  record: z.record(z.string(), z.unknown()).describe("After the change. A missing record is as it was last seen"),
  old: z.record(z.string(), z.unknown()).nullable().describe("Of a changed record"),
  returned: z.literal(true).optional().describe("The record was missing until this change"),
});

export const changePage = pageSchemaOf(recordChange).extend({ columns: z.array(column) });
export const recordPage = pageSchemaOf(taskRecord).extend({ total: count, columns: z.array(column) });
export const runPage = pageSchemaOf(runEntry);
export const problemPage = pageSchemaOf(problem).extend({ total: count });

export const chore = z.object({
  name: z.string(),
  autotime: z.string(),
  onEveryNode: z.boolean(),
  nextRun: time.nullable(),
  lastStartedAt: time.nullable(),
  lastEndedAt: time.nullable(),
  error: z.string().nullable(),
});

export type TaskStatus = z.infer<typeof taskStatus>;
export type TaskDetail = z.infer<typeof taskDetail>;
export type TaskList = z.infer<typeof taskList>;
export type RunEntry = z.infer<typeof runEntry>;
export type RunPage = z.infer<typeof runPage>;
export type ProblemPage = z.infer<typeof problemPage>;
export type TaskRecord = z.infer<typeof taskRecord>;
export type ChangePage = z.infer<typeof changePage>;
export type RecordPage = z.infer<typeof recordPage>;
export type RuleFile = z.infer<typeof ruleFile>;
export type RuleDocument = z.infer<typeof ruleDocument>;
export type ChoreStatus = z.infer<typeof chore>;
