import nodeSchedule from "node-schedule";

/** When a cron expression next fires. Throws if it is not valid. */
export function nextCronTime(expression: string, timezone: string | undefined): Date {
  // A cron string with a zone: node-schedule's RecurrenceRule skips and doubles at daylight-saving changes.
  const job = nodeSchedule.scheduleJob({ rule: expression, tz: timezone }, () => undefined) as nodeSchedule.Job | null;
  const next = job?.nextInvocation();
  job?.cancel();
  if (!next) throw new Error("it is no cron expression, or it never fires");
  return new Date(next.getTime());
}
