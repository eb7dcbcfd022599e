// Takes a finished record to the outbox, as the next version of the stored record that it belongs to.
import type { Changes } from "../contracts/run-store.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { meeting } from "../coverage/lists.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { type Decision, decide, withDriftUnread } from "../records/decide.ts";
import { type Candidate, freeHashcodes, identify } from "../records/identity.ts";
import { identityKeys, type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import { count } from "./changes.ts";
import type { RunContext } from "../run/context.ts";
import type { Gate } from "../schedule/work.ts";
import { asList } from "../values.ts";
import { asNewRecord, revisitKeys } from "./versions.ts";

/** Records that can be decided only when the run has read all its pages. */
const WAITING = "waiting records";
const PAGE_SIZE = 200;

interface Waiting {
  id: string;
  block: string;
  payload: RecordPayload;
}

/** Gives nothing for a record whose hashcode is all null, although its pages were read. */
export async function admit(
  context: RunContext,
  block: KnownBlock,
  payload: RecordPayload,
  gates: Gate[],
): Promise<Partial<Changes> | undefined> {
  const read = new RecordView(context.layout, block, payload);
  payload.constants = read.constants;
  const isWhole = !payload.unread && !rowsIn(payload).some(({ unread }) => unread);
  if (isNameless(read) && !identityKeys(block).some((key) => read.readingOf(key) === "unread")) return undefined;
  const candidates = await context.candidates?.of(block, read);
  const decision = decideAmong(read, candidates);
  const changes = { counts: { [`records ${block.id}`]: 1 }, forget: isWhole ? [] : revisitKeys(payload) };
  const stored = decision ? decision.record.before : identify(read, candidates ?? [], true);
  const { hashcode } = decision?.record ?? (stored instanceof RecordView ? stored : read);
  const met = { block: block.id, hashcode, isStored: stored !== undefined };
  const gathered = block.connection ? meeting(gates, read.row.id, met) : [];
  if (decision && decision.change !== "held") return { ...changes, gathered, records: recordsOf(decision) };
  const waiting: Waiting = { id: `${read.row.id} ${block.id}`, block: block.id, payload };
  return { ...changes, gathered: [...gathered, { gathering: WAITING, id: waiting.id, row: JSON.stringify(waiting) }] };
}

/** Decides the records that have waited. Each is marked as it goes, so a kill decides none twice. */
export async function admitWaiting(context: RunContext, drift: Drift[]): Promise<void> {
  const { state, journal, layout, topology } = context;
  const markOf = ({ id }: Waiting): string => `admitted ${id}`;
  for (let afterId = ""; ;) {
    context.signal.throwIfAborted();
    const page = (await state.gathered(WAITING, PAGE_SIZE, afterId)).map((row) => JSON.parse(row) as Waiting);
    if (page.length === 0) return;
    afterId = page.at(-1)?.id ?? "";
    const done = await state.marked(page.map(markOf));
    const open = await Promise.all(
      page
        .filter((waiting) => !done.has(markOf(waiting)))
        .map(async (waiting) => {
          const block = topology.block(waiting.block);
          const read = new RecordView(layout, block, waiting.payload);
          return { waiting, read, candidates: await context.candidates?.of(block, withDriftUnread(read, drift)) };
        }),
    );
    const changes = {
      records: [] as Changes["records"],
      marks: open.map(({ waiting }) => markOf(waiting)),
      counts: {},
    };
    const taken = new Set<string>();
    const pairs = await state.marked(
      open.flatMap(({ read, candidates = [] }) => candidates.map(({ record }) => pairOf(read, record))),
    );
    for (const { read, candidates } of open) {
      const free = candidates?.map(({ record, isMet }) => ({
        record,
        isMet: (isMet || taken.has(keyOf(record))) && !pairs.has(pairOf(read, record)),
      }));
      const decision = decideAmong(read, free, drift) as Decision;
      const { record } = decision;
      taken.add(keyOf(record));
      if (record.hashcode !== read.hashcode) {
        pairs.add(pairOf(read, record));
        changes.marks.push(pairOf(read, record));
      }
      changes.records.push(...recordsOf(decision));
      const isKept = read.block.uses.some((key) => read.isEmpty(key) && !record.isEmpty(key));
      if (isKept && drift.length > 0) count(changes.counts, `held ${read.block.id}`);
    }
    journal.add(changes);
    await journal.commit();
  }
}

const keyOf = ({ block, hashcode }: RecordView): string => `${block.id} ${hashcode}`;

/** A list that moves has one record read twice, and the second reading must go where the first went. */
const pairOf = (read: RecordView, stored: RecordView): string => `paired ${keyOf(stored)} ${read.hashcode}`;

/** Gives nothing while the record cannot be told yet. Without `drift` the run is still going on. */
function decideAmong(read: RecordView, candidates: Candidate[] | undefined, drift?: Drift[]): Decision | undefined {
  const stored = candidates && identify(withDriftUnread(read, drift ?? []), candidates, drift !== undefined);
  if (stored === "wait") return undefined;
  if (stored || !candidates?.length) return decide(stored, read, drift);
  const isFree = (hashcode: string): boolean => !candidates.some(({ record }) => record.hashcode === hashcode);
  return decide(undefined, read.under(freeHashcodes(read).find(isFree) ?? read.hashcode), drift);
}

/** A new record whose hashcode lies on a page that was not read has no name to be stored under. */
function recordsOf({ record }: Decision): Changes["records"] {
  if (!record.before && isNameless(record)) return [];
  const revisits = rowsIn(record.payload).flatMap((row) => row.revisit ?? []);
  const wasSkipped = revisits.length > 0 && revisits.every(({ skipped }) => skipped);
  return [asNewRecord(record, wasSkipped && record.before?.digest === record.digest)];
}

const isNameless = ({ identity }: RecordView): boolean => identity.every((value) => asList(value).length === 0);
