import type { NewChange, RunStore } from "../contracts/run-store.ts";
import type { Published, RecordSink, Target, Verdict } from "../contracts/target.ts";
import { viewOfStored } from "../publish/versions.ts";
import { type Decision, decide, newsOf } from "../records/decide.ts";
import type { RecordView } from "../records/record-view.ts";

export interface Route {
  store: Pick<RunStore, "publishedRecords">;
  target: Pick<Target, "publish"> | undefined;
  sinks: RecordSink[];
}

export interface Delivery extends Published {
  /** None for a block that stores nothing. */
  verdict: Verdict | undefined;
}

/**
 * Writes records to their database, and then to the sinks those that it took. The store moves on only afterwards, so
 * doing it again meets the same earlier versions, and changes nothing.
 */
export async function deliver(records: RecordView[], { store, target, sinks }: Route): Promise<Delivery[]> {
  const decisions = await decideAll(records, store);
  const verdicts = (await target?.publish(decisions)) ?? [];
  const deliveries = decisions.map((decision, index): Delivery => {
    const verdict = verdicts[index];
    // A state that is new does not know what its database has.
    const isKnown = decision.change === "new" && verdict !== undefined && verdict.status !== "new";
    const news = isKnown ? (verdict.status === "changed" ? "changed" : undefined) : newsOf(decision);
    return { ...decision, verdict, news: isTaken(verdict) ? news : undefined };
  });
  const taken = deliveries.filter(({ verdict }) => isTaken(verdict));
  for (const sink of sinks) await sink.accept(taken);
  return deliveries;
}

/** A process that wakes from a pause may hold versions that have since been replaced, in the sinks too. */
export function isTaken(verdict: Verdict | undefined): boolean {
  return verdict?.status !== "refused" && !verdict?.stale;
}

export function historyOf(deliveries: Delivery[]): NewChange[] {
  return deliveries.flatMap(({ record: { block, hashcode, before }, news: change }) => {
    // What the index holds of a version is large, and of no use once it is replaced.
    const old = before
      ? JSON.stringify(before.payload, (name, value: unknown) =>
          name === "documents" && isList(value) ? undefined : value,
        )
      : null;
    return change ? { block: block.id, hashcode, change, old } : [];
  });
}

const isList = (value: unknown): boolean => Array.isArray(value) && typeof value[0] === "object";

async function decideAll(records: RecordView[], store: Route["store"]): Promise<Decision[]> {
  if (records.length === 0) return [];
  const found = await store.publishedRecords(records.map(({ hashcode }) => hashcode));
  const stored = new Map(found.map((each) => [each.hashcode, each]));
  // After a crash, one batch can hold two runs' versions of a record.
  const inBatch = new Map<string, RecordView | undefined>();
  return records.map((record) => {
    const { layout, block, hashcode, payload } = record;
    const version = stored.get(hashcode);
    const before = inBatch.has(hashcode) ? inBatch.get(hashcode) : version && viewOfStored(layout, block, version);
    inBatch.set(hashcode, payload.missing?.mode === "delete" ? undefined : record);
    return decide(before, record, []);
  });
}
