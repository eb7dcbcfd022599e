import { setImmediate as nextTurn } from "node:timers/promises";
import type { Knex } from "knex";
import type { RunStore } from "../../../engine/contracts/run-store.ts";
import { flatten, type RecordPayload } from "../../../engine/records/record-view.ts";
import { asText } from "../../../engine/values.ts";
import type { SearchService } from "../../../search/service.ts";
import { asSearch, type SavedSearch } from "../subscription.ts";
import type { MatchRow } from "../tables.ts";
import { entryOfDocument, entryOfRecord, type FeedEntry } from "./entry.ts";

const ENTRIES = 50;

/** The most recently published records of a task's first database. */
export async function taskEntries(store: RunStore, task: string): Promise<FeedEntry[]> {
  const [run] = await store.runs({ task, limit: 1 });
  const block = run?.layout.blocks[0];
  if (!block) return [];
  const { columns } = run.layout;
  const entries: FeedEntry[] = [];
  for (const { hashcode, payload: text, publishedAt } of await store.latest(task, block.id, undefined, ENTRIES)) {
    // Other requests get their turn between entries.
    await nextTurn();
    const payload = JSON.parse(text) as RecordPayload;
    const url = asText(payload.lineage.at(-1)?.values._url);
    entries.push(entryOfRecord({ id: hashcode, columns, values: flatten(columns, payload), url, publishedAt }));
  }
  return entries;
}

/** The newest documents that a search finds, by their own dates. */
export async function searchEntries(service: SearchService, search: SavedSearch): Promise<FeedEntry[]> {
  const [query, options] = asSearch(search);
  const { hits } = await service.search(query, { ...options, sort: "date", limit: ENTRIES });
  return hits.map(({ id, fields }) => entryOfDocument(id, fields, undefined, 0));
}

/** Only what was found since the search was saved, however old its own date is. */
export async function savedSearchEntries(
  db: Knex,
  service: SearchService,
  { id, createdAt }: { id: string; createdAt: number },
): Promise<FeedEntry[]> {
  const matches = await db<MatchRow>("subscription_matches")
    .where({ subscription: id })
    .orderBy(["found_at", "fingerprint"].map((column) => ({ column, order: "desc" as const })))
    .limit(ENTRIES);
  const found = await Promise.all(
    matches.map(async ({ document, found_at }) => {
      const fields = await service.document(document);
      return fields ? [entryOfDocument(document, fields, found_at, createdAt)] : [];
    }),
  );
  return found.flat();
}
