import { hash } from "node:crypto";
import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Knex } from "knex";
import type { Page } from "../../engine/contracts/fetcher.ts";
import { noSuchRecord } from "./draft.ts";
import { type Review, table } from "./tables.ts";

const inflate = promisify(zlib.inflateRaw);
const KEPT_AFTER_DECISION_MS = 30 * 86_400_000;

/** Stores a page whose bytes are deflated, once however many records stand on it, and gives its id. */
export async function savePage(db: Knex, { bytes, ...rest }: Page): Promise<string> {
  const head = JSON.stringify(rest);
  const id = hash("sha256", Buffer.concat([Buffer.from(head), bytes])).slice(0, 32);
  await table(db, "pages")
    .insert({ id, head, bytes: Buffer.from(bytes) })
    .onConflict("id")
    .ignore();
  return id;
}

/** The page that a record was taken from, as the site sent it, if a copy is kept. It is scraped, so sanitise it. */
export async function sourcePage({ db }: Review, id: number): Promise<Page | undefined> {
  const content = await table(db, "contents").where({ item: id }).first("page");
  if (!content) throw noSuchRecord(id);
  const page = content.page === null ? undefined : await table(db, "pages").where({ id: content.page }).first();
  return page && { ...(JSON.parse(page.head) as Omit<Page, "bytes">), bytes: await inflate(page.bytes) };
}

/** Deletes the copies that only records which were decided on long ago, or older versions of records, stood on. */
export async function prunePages({ db }: Review, now = Date.now()): Promise<void> {
  const settled = table(db, "items")
    .whereRaw("id = review_contents.item")
    .whereNot({ status: "pending" })
    .where("updated_at", "<", now - KEPT_AFTER_DECISION_MS);
  await table(db, "contents").whereNotNull("page").whereExists(settled).update({ page: null });
  await table(db, "pages").whereNotExists(table(db, "contents").whereRaw("page = review_pages.id")).delete();
}
