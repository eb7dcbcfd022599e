// Reads and sets when a task runs, in the rule's text.
import * as z from "zod";
import { UsageError } from "../../engine/errors.ts";
import { nextDue } from "../../engine/due-times.ts";
import { machineZone } from "../../engine/time.ts";
import { AUTOTIME_HINT, parseAutotime } from "../../rdf/autotime.ts";
import { task as taskSchema } from "../../rdf/schema.ts";
import { changeSettings } from "./edits.ts";
import { type RuleText, settingOf } from "./rule-text.ts";

const TIMES_SHOWN = 5;
/** A spelling that the language has always taken. */
const OLD_NAME = "atuotime";

export const timingSchema = z.object({
  autotime: z.string().trim().max(200).describe("As in the rule. Empty for a task that is started by hand."),
  timezone: z.string().trim().max(200).describe("Empty for the server's."),
});
export const scheduledSchema = timingSchema.extend({
  text: z.string().describe("The rule with that schedule."),
  zone: z.string().describe("The time zone in effect."),
  next: z.array(z.iso.datetime()).describe(`The next ${TIMES_SHOWN} times. An interval is counted from now.`),
});
export type Timing = z.infer<typeof timingSchema>;
export type Scheduled = z.infer<typeof scheduledSchema>;

/** Without `wanted`, it gives the schedule that the rule has. */
export function schedule(rule: RuleText, task: string, wanted: Timing | undefined, now: number): Scheduled {
  const element = rule.find({ task });
  if (!element) throw new UsageError("unknown-task", `the rule has no task "${task}", or is not well-formed`);
  const written = (name: string): string | undefined => settingOf(element, name)?.trim();
  const before = { autotime: written("autotime") ?? written(OLD_NAME) ?? "", timezone: written("timezone") ?? "" };
  const { autotime, timezone } = wanted ?? before;
  const changes = {
    ...(autotime !== before.autotime && { autotime: autotime || null, [OLD_NAME]: null }),
    ...(timezone !== before.timezone && { timezone: timezone || null }),
  };
  const zone = timezone ? taskSchema.settings.timezone.type.safeParse(timezone).data : machineZone();
  const { text } = changeSettings(rule, { task }, changes);
  try {
    if (!zone)
      throw new UsageError("bad-timezone", `"${timezone}" is no time zone; write an IANA name, such as Asia/Shanghai`);
    return { autotime, timezone, text, zone, next: nextTimes(autotime || "-1", zone, now) };
  } catch (error) {
    // What the rule has may be a reference, or a mistake that is about to be mended.
    if (wanted) throw error;
    return { autotime, timezone, text, zone: zone ?? machineZone(), next: [] };
  }
}

function nextTimes(autotime: string, zone: string, now: number): string[] {
  const parsed = parseAutotime(autotime);
  const mistake = new UsageError("bad-autotime", `"${autotime}" is no schedule; ${AUTOTIME_HINT}`);
  if (!parsed) throw mistake;
  const times: number[] = [];
  try {
    for (let due = nextDue(parsed, zone, now); due !== undefined && times.push(due) < TIMES_SHOWN;)
      due = nextDue(parsed, zone, due);
    return times.map((time) => new Date(time).toISOString());
  } catch {
    throw mistake;
  }
}
