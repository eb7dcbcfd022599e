// Reading the queue.
import type { Knex } from "knex";
import { flatten } from "../../engine/records/record-view.ts";
import type { Value } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { pageOf } from "../rows.ts";
import { blocksOf } from "./blocks.ts";
import { keyOf, loadDraft, viewOf } from "./draft.ts";
import { downloadsOf } from "./files.ts";
import { patternOf } from "./numerals.ts";
import { outlinksOf } from "./outlinks.ts";
import { presenceOf } from "./presence.ts";
import { matching, resolveRef, toRelative, withoutDetails } from "./relatives.ts";
import { type ItemRow, type LogRow, type Review, table } from "./tables.ts";
import type { Block, Duplicate, LogEntry, Paged, Presence, ReviewDetail, ReviewItem, Status } from "./types.ts";

const MAX_DUPLICATES = 50;
const LOG_IN_DETAIL = 100;
const HAS_DUPLICATES = `(exists (select 1 from review_twins where item = review_items.id) or exists (
  select 1 from review_items other where other.hashcode = review_items.hashcode and other.id <> review_items.id))`;

export interface QueueFilter {
  status?: Status;
  task?: string;
  run?: number;
  /** Words of the title or the address. */
  q?: string;
  /** Only those with duplicates, or only those without. */
  duplicates?: boolean;
  /** The `next` of the page before. */
  after?: number;
  limit: number;
}

/** The oldest first. */
export async function listItems(review: Review, filter: QueueFilter): Promise<Paged<ReviewItem>> {
  const { db } = review;
  const { status = "pending", task, run, q, duplicates, after = 0, limit } = filter;
  const query = table(db, "items").where({ status }).where("id", ">", after);
  if (task !== undefined) void query.where({ task });
  if (run !== undefined) void query.where({ run });
  if (duplicates !== undefined) void query.whereRaw(`${duplicates ? "" : "not "}${HAS_DUPLICATES}`);
  matching(query, q);
  const rows = (await query
    .select("*", db.raw(`${HAS_DUPLICATES} as flagged`))
    .orderBy("id")
    .limit(limit + 1)) as (ItemRow & { flagged: unknown })[];
  const presence = await presenceOf(review, rows);
  return pageOf(
    rows,
    limit,
    ({ id }) => id,
    (row) => toItem(row, Boolean(row.flagged), presence(row)),
  );
}

/** For each task that has ever had a record in review. */
export async function countItems({ db }: Review): Promise<({ task: string } & Record<Status, number>)[]> {
  const rows = await table(db, "items")
    .groupBy("task", "status")
    .orderBy("task")
    .select<{ task: string; status: Status; count: number | string }[]>("task", "status", db.raw("count(*) as count"));
  const none = { pending: 0, approved: 0, published: 0, rejected: 0, dropped: 0, withdrawn: 0 };
  const tasks = new Map<string, Record<Status, number>>();
  for (const { task, status, count } of rows)
    tasks.set(task, { ...(tasks.get(task) ?? none), [status]: Number(count) });
  return Array.from(tasks, ([task, counts]) => ({ task, ...counts }));
}

export async function showItem(review: Review, id: number): Promise<ReviewDetail> {
  const draft = await loadDraft(review.db, id);
  const { item, form, edits } = draft;
  const record = viewOf(draft);
  const [values, originals] = [record.values, flatten(form.layout.columns, draft.source)];
  const duplicates = await duplicatesOf(review.db, item);
  return {
    ...toItem(item, duplicates.length > 0, (await presenceOf(review, [item]))(item)),
    hashcode: item.hashcode,
    fields: form.layout.columns.map((column) => ({
      name: column.name,
      type: column.type,
      array: column.array,
      value: values[column.name] ?? null,
      original: originals[column.name] ?? null,
      isEdited: keyOf(column) in edits,
      isChanged: draft.changed.includes(keyOf(column)),
      pattern: patternOf(column),
      blocks: cuttable(column, values[column.name] ?? null),
    })),
    links: (await Promise.all(draft.links.map((ref) => resolveRef(review, ref)))).map(withoutDetails),
    duplicates,
    downloads: downloadsOf(form.layout, record.payload),
    outlinks: outlinksOf(record),
    hasPage: draft.page !== null,
    log: (await listLog(review, { record: id, limit: LOG_IN_DETAIL })).items,
  };
}

/** The newest first. */
export async function listLog(
  { db }: Review,
  { record, after, limit }: { record?: number; after?: number; limit: number },
): Promise<Paged<LogEntry>> {
  const query = table(db, "log").where(record === undefined ? {} : { item: record });
  if (after !== undefined) void query.where("id", "<", after);
  return pageOf(await query.orderBy("id", "desc").limit(limit + 1), limit, ({ id }) => id, toLogEntry);
}

function toLogEntry({ item, at, actor, ...entry }: LogRow): LogEntry {
  return { ...entry, record: item, at: new Date(at).toISOString(), by: actor };
}

function cuttable({ type }: FlatColumn, value: Value): Block[] {
  if (typeof value !== "string" || !["text", "html", "markdown", "raw"].includes(type)) return [];
  const blocks = blocksOf(value, type);
  return blocks.length > 1 || type === "html" ? blocks : [];
}

async function duplicatesOf(db: Knex, { id, hashcode }: ItemRow): Promise<Duplicate[]> {
  const twins = await table(db, "twins").where({ item: id }).orderBy("similarity", "desc").limit(MAX_DUPLICATES);
  const scores = new Map(twins.map(({ other, similarity }) => [other, similarity]));
  const exact = await table(db, "items").where({ hashcode }).whereNot({ id }).limit(MAX_DUPLICATES);
  const near = await table(db, "items")
    .whereIn("id", [...scores.keys()])
    .whereNot({ hashcode });
  return [...exact, ...near]
    .map((row) => ({ ...toRelative(row), isExact: row.hashcode === hashcode, similarity: scores.get(row.id) ?? 1 }))
    .sort((a, b) => Number(b.isExact) - Number(a.isExact) || b.similarity - a.similarity);
}

function toItem(row: ItemRow, hasDuplicates: boolean, presence: Presence): ReviewItem {
  const { id, version, task, block, run, status, reason, title, url, problem } = row;
  return {
    id,
    version,
    task,
    database: block,
    run,
    status,
    presence,
    reason,
    title,
    url,
    isEdited: row.is_edited === 1,
    hasDuplicates,
    problem,
    receivedAt: new Date(row.received_at).toISOString(),
    updatedAt: new Date(row.updated_at).toISOString(),
  };
}
