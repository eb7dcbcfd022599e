// Takes a finished record to the outbox, as the next version of the stored record that it belongs to.
import type { Changes } from "../contracts/run-store.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { meeting } from "../coverage/list-notes.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { type Decision, decide, withDriftUnread } from "../records/decide.ts";
import { type Candidate, freeHashcodes, identify } from "../records/identity.ts";
import { identityKeys, type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import type { ReadContext } from "../read/context.ts";
import type { SharedText } from "../records/shared-texts.ts";
import type { WaitingPage } from "../schedule/work.ts";
import { asList } from "../values.ts";
import { asNewRecord, type Packer, packerOf, revisitKeys } from "./versions.ts";

/** Records that can be decided only when the run has read all its pages. */
export const WAITING = "waiting records";

export interface Waiting {
  id: string;
  block: string;
  payload: RecordPayload;
}

/** Gives nothing for a record whose hashcode is all null, although its pages were read. */
export async function admit(
  context: ReadContext,
  block: KnownBlock,
  payload: RecordPayload,
  gates: WaitingPage[],
  texts: SharedText[],
): Promise<Partial<Changes> | undefined> {
  const read = new RecordView(context.layout, block, payload);
  payload.constants = read.constants;
  const isWhole = !payload.unread && !rowsIn(payload).some(({ unread }) => unread);
  if (isNameless(read) && !identityKeys(block).some((key) => read.readingOf(key) === "unread")) return undefined;
  const candidates = await context.candidates.of(block, read);
  const decision = decideAmong(read, candidates);
  const changes = { counts: { [`records ${block.id}`]: 1 }, forget: isWhole ? [] : revisitKeys(payload) };
  const stored = decision ? decision.record.before : identify(read, candidates ?? [], true);
  const { hashcode } = decision?.record ?? (stored instanceof RecordView ? stored : read);
  const isRefused = candidates?.some((each) => each.isRefused && each.record.hashcode === hashcode);
  const met = { block: block.id, hashcode, isStored: stored !== undefined && !isRefused };
  const barrierRows = block.connection ? meeting(gates, read.row.id, met) : [];
  if (decision && decision.change !== "held")
    return { ...changes, barrierRows, records: recordsOf(decision, packerOf(context.texts, texts)) };
  const waiting: Waiting = { id: `${read.row.id} ${block.id}`, block: block.id, payload };
  const row = context.texts.stringify(waiting, payload.lineage, texts, read.row);
  return { ...changes, barrierRows: [...barrierRows, { barrier: WAITING, id: waiting.id, row }] };
}

/** Gives nothing while the record cannot be told yet. Without `drift` the run is still going on. */
export function decideAmong(
  read: RecordView,
  candidates: Candidate[] | undefined,
  drift?: Drift[],
): Decision | undefined {
  const stored = candidates && identify(withDriftUnread(read, drift ?? []), candidates, drift !== undefined);
  if (stored === "wait") return undefined;
  if (stored || !candidates?.length) return decide(stored, read, drift);
  const isFree = (hashcode: string): boolean => !candidates.some(({ record }) => record.hashcode === hashcode);
  return decide(undefined, read.under(freeHashcodes(read).find(isFree) ?? read.hashcode), drift);
}

/** A new record whose hashcode lies on a page that was not read has no name to be stored under. */
export function recordsOf({ record }: Decision, pack: Packer): Changes["records"] {
  if (!record.before && isNameless(record)) return [];
  const revisits = rowsIn(record.payload).flatMap((row) => row.revisit ?? []);
  const wasSkipped = revisits.length > 0 && revisits.every(({ skipped }) => skipped);
  return [asNewRecord(record, wasSkipped && record.before?.digest === record.digest, pack)];
}

const isNameless = ({ identity }: RecordView): boolean => identity.every((value) => asList(value).length === 0);
