// Records that are linked to one in review, or might be.
import type { Knex } from "knex";
import { NotFoundError } from "../../engine/errors.ts";
import type { RecordPayload } from "../../engine/records/record-view.ts";
import { labelOf, noSuchRecord } from "./draft.ts";
import { type ItemRow, type Review, table } from "./tables.ts";
import type { Related, Relative } from "./types.ts";

const OFFERED = 20;
const HASHCODE = /^[\da-f]{32}/;

/** A relative, with what approval needs to know of it. */
export interface Resolved extends Relative {
  hashcode: string;
  /** Some version of it is. */
  isPublished: boolean;
}

/** Gives the ids of the best documents in the search index. */
export type Search = (query: string, limit: number) => Promise<string[]>;

export function toRelative({ id, task, title, url, status }: ItemRow): Relative {
  return { ref: String(id), id, task, title, url, status };
}

export function withoutDetails({ ref, id, task, title, url, status }: Resolved): Relative {
  return { ref, id, task, title, url, status };
}

/** The hashcode under which a record is, or would be, published. Once it is there, no edit makes a second of it. */
export async function destinationOf({ db, store }: Review, item: ItemRow): Promise<string> {
  const { id, hashcode, published_as: approvedAs } = item;
  const before = approvedAs ?? item.origin;
  if (before === hashcode || item.status === "approved") return before;
  const isOthers = await table(db, "items").where({ published_as: before }).whereNot({ id }).first("id");
  return !isOthers && (await store.publishedRecord(before)) ? before : hashcode;
}

export async function resolveRef({ db, store }: Review, ref: string): Promise<Resolved> {
  const isId = /^\d{1,9}$/.test(ref);
  const item = await table(db, "items")
    .where(isId ? { id: Number(ref) } : { published_as: ref, status: "published" })
    .first();
  const hashcode = item ? await destinationOf({ db, store }, item) : ref;
  const published = isId && !item ? undefined : await store.publishedRecord(hashcode);
  if (item) return { ...toRelative(item), hashcode, isPublished: published !== undefined };
  const unknown = { ref, id: null, hashcode, task: "", title: "", url: "" };
  const [run] = published ? await store.runs({ task: published.task, limit: 1 }) : [];
  if (!published || !run) return { ...unknown, status: "missing", isPublished: false };
  const label = labelOf(run.layout, JSON.parse(published.payload) as RecordPayload);
  return { ...unknown, ...label, task: published.task, status: "published", isPublished: true };
}

/** The one spelling under which a link is stored. */
export async function checkRef(review: Review, ref: string): Promise<string> {
  const found = await resolveRef(review, ref);
  if (found.status !== "missing") return found.ref;
  const cure = "give its id in review, or the hashcode of a published record";
  throw new NotFoundError("unknown-record", `there is no record "${ref}" to link to; ${cure}`);
}

/** Keeps the items whose title or address has every word. */
export function matching(query: Knex.QueryBuilder, words = ""): void {
  for (const word of words.replaceAll("\0", " ").split(/\s+/).filter(Boolean)) {
    const pattern = `%${word.replace(/[!%_]/g, "!$&")}%`;
    void query.whereRaw("(lower(title) like lower(?) escape '!' or lower(url) like lower(?) escape '!')", [
      pattern,
      pattern,
    ]);
  }
}

/** What a record could be linked to. Without words, the published ones are searched for its title. */
export async function related(review: Review, id: number, words?: string, search?: Search): Promise<Related> {
  const { db } = review;
  const item = await table(db, "items").where({ id }).first();
  if (!item) throw noSuchRecord(id);
  const others = (): Knex.QueryBuilder<ItemRow, ItemRow[]> =>
    table(db, "items").whereNot({ id }).whereNotIn("status", ["rejected", "dropped"]);
  const subpages = await others().whereIn("id", table(db, "subpages").where({ item: id }).select("subpage"));
  const neighbours = async (side: "<" | ">"): Promise<ItemRow[]> => {
    const query = others().where({ run: item.run }).whereNot({ reason: "subpage" }).where("id", side, id);
    matching(query, words);
    return query.orderBy("id", side === "<" ? "desc" : "asc").limit(OFFERED / 2);
  };
  const sameRun = [...(await neighbours("<")).reverse(), ...(await neighbours(">"))];

  const found = new Map<string, Relative>();
  const query = words?.trim() || item.title;
  // A record's documents have ids that begin with its hashcode.
  for (const hit of (await search?.(query, OFFERED)) ?? []) {
    const relative = HASHCODE.test(hit) ? await resolveRef(review, hit.slice(0, 32)) : undefined;
    if (relative?.isPublished && relative.id !== id) found.set(relative.ref, withoutDetails(relative));
  }
  // A task need not have an index.
  const byTitle = others().where({ status: "published" });
  matching(byTitle, query);
  for (const row of await byTitle.orderBy("id", "desc").limit(OFFERED)) found.set(String(row.id), toRelative(row));
  return {
    subpages: subpages.map(toRelative),
    sameRun: sameRun.map(toRelative),
    published: [...found.values()].slice(0, OFFERED),
  };
}
