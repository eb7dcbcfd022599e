import type { RecordSink, Target, Verdict } from "../contracts/target.ts";
import type { RecordView } from "../records/record-view.ts";

/** Writes records to their database, and then to the sinks those that it took. Doing it again changes nothing. */
export async function deliver(
  records: RecordView[],
  target: Pick<Target, "publish"> | undefined,
  sinks: RecordSink[],
): Promise<Verdict[]> {
  const verdicts = (await target?.publish(records)) ?? [];
  // A process that wakes from a pause may hold versions that have since been replaced, in the sinks too.
  const isTaken = (verdict: Verdict | undefined): boolean => verdict?.status !== "refused" && !verdict?.stale;
  const accepted = records.filter((_, index) => isTaken(verdicts[index]));
  for (const sink of sinks) await sink.accept(accepted);
  return verdicts;
}
