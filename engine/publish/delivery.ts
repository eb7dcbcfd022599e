import type { NewChange, RunStore } from "../contracts/run-store.ts";
import type { Published, RecordSink, Target, Verdict } from "../contracts/target.ts";
import { type Decision, decide, newsOf } from "../records/decide.ts";
import type { RecordPayload, RecordView } from "../records/record-view.ts";
import type { PlacedRow } from "../records/rows.ts";
import { type Packer, viewOfStored } from "./versions.ts";

export interface Route {
  store: Pick<RunStore, "publishedRecords">;
  target: Pick<Target, "publish"> | undefined;
  sinks: RecordSink[];
}

export interface Delivery extends Published {
  /** None for a block that stores nothing. */
  verdict: Verdict | undefined;
}

/** Records that wait for one database: a run's from its outbox, or those that a person approved or withdrew. */
export interface Batch {
  records: RecordView[];
  route: Route;
  /** Writes the earlier versions for the log of changes. */
  pack?: Packer;
  /** Notes durably what became of each record. Until it has, the same records must be offered again. */
  acknowledge(deliveries: Delivery[], history: NewChange[]): Promise<void>;
}

type Attempt = (action: () => Promise<Delivery[]>) => Promise<Delivery[]>;

/**
 * The one way by which records are published. A batch is acknowledged only after its database and the sinks have
 * committed, so doing it again meets the same earlier versions, and changes nothing. The next is asked for after that.
 */
export async function publish(batches: AsyncIterable<Batch>, attempt: Attempt = (action) => action()): Promise<void> {
  for await (const batch of batches) {
    const deliveries = await attempt(() => deliver(batch.records, batch.route));
    await batch.acknowledge(deliveries, historyOf(deliveries, batch.pack));
  }
}

/** Writes records to their database, and then to the sinks those that it took. */
async function deliver(records: RecordView[], { store, target, sinks }: Route): Promise<Delivery[]> {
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

function historyOf(deliveries: Delivery[], pack: Packer = JSON.stringify): NewChange[] {
  return deliveries.flatMap(({ record: { block, hashcode, before }, news: change }) =>
    change ? { block: block.id, hashcode, change, old: before ? pack(withoutDocuments(before.payload)) : null } : [],
  );
}

/** What the index holds of a version is large, and of no use once it is replaced. */
function withoutDocuments({ lineage, branches, ...rest }: RecordPayload): RecordPayload {
  const bare = (rows: PlacedRow[]): PlacedRow[] => rows.map((row) => ({ ...row, documents: undefined }));
  const bareBranches = Object.entries(branches).map(([filter, rows]): [string, PlacedRow[]] => [filter, bare(rows)]);
  return { ...rest, lineage: bare(lineage), branches: Object.fromEntries(bareBranches) };
}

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
