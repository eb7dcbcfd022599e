import type { Changes } from "../contracts/run-store.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { type Decision, withDriftUnread } from "../records/decide.ts";
import { RecordView } from "../records/record-view.ts";
import type { RunContext } from "../run/context.ts";
import { decideAmong, recordsOf, WAITING, type Waiting } from "./admit.ts";
import { count } from "./changes.ts";
import { packerOf } from "./versions.ts";

const PAGE_SIZE = 200;

/** Decides the records that have waited. Each is marked as it goes, so a kill decides none twice. */
export async function admitWaiting(context: RunContext, drift: Drift[]): Promise<void> {
  const { state, journal, layout, topology, texts } = context;
  const seenKeyOf = ({ id }: Waiting): string => `admitted ${id}`;
  for (let afterId = ""; ;) {
    context.signal.throwIfAborted();
    const rows = await state.barrierRows(WAITING, PAGE_SIZE, afterId);
    const page = await Promise.all(rows.map((row) => texts.parse<Waiting>(row)));
    if (page.length === 0) return;
    afterId = page.at(-1)?.id ?? "";
    const done = await state.seenAmong(page.map(seenKeyOf));
    const open = await Promise.all(
      page
        .filter((waiting) => !done.has(seenKeyOf(waiting)))
        .map(async (waiting) => {
          const block = topology.block(waiting.block);
          const read = new RecordView(layout, block, waiting.payload);
          return { waiting, read, candidates: await context.candidates.of(block, withDriftUnread(read, drift)) };
        }),
    );
    const changes = {
      records: [] as Changes["records"],
      seenKeys: open.map(({ waiting }) => seenKeyOf(waiting)),
      texts: [],
      counts: {},
    };
    const taken = new Set<string>();
    const pairs = await state.seenAmong(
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
        changes.seenKeys.push(pairOf(read, record));
      }
      changes.records.push(...recordsOf(decision, packerOf(texts, changes.texts)));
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
