import type { Knex } from "knex";
import { migrate, type Migration } from "../../adapters/state/service-database.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import type { Reason, Status } from "./types.ts";

/** What every review operation works on. */
export interface Review {
  db: Knex;
  store: RunStore;
  /** Also told who did what, in the same transaction. */
  audit?: (entry: { by: string; action: string; subject: string; detail?: string }, db: Knex) => Promise<void>;
}

/** A record in the queue. What is large lies apart, so that listing and counting read little. */
export interface ItemRow {
  id: number;
  version: number;
  task: string;
  block: string;
  run: number;
  /** The hashcode that a crawl gives it, by which it is known again. */
  origin: string;
  /** The digest of the site's version. */
  digest: string;
  /** The hashcode after the edits, under which it is published. */
  hashcode: string;
  /** The hashcode under which it was last approved. */
  published_as: string | null;
  form: string;
  status: Status;
  reason: Reason;
  title: string;
  url: string;
  is_edited: number;
  problem: string | null;
  received_at: number;
  updated_at: number;
}

export interface ContentRow {
  item: number;
  /** The site's version. Edits never touch it, so that a newer one can take its place. */
  payload: string;
  edits: string;
  links: string;
  changed: string;
  page: string | null;
  sketch: string | null;
}

/** An approved record on its way out. */
export interface ApprovalRow {
  item: number;
  task: string;
  /** The item's version at approval, which tells this approval from a later one. */
  version: number;
  /** An Approval, as JSON. */
  approval: string;
  /** Set once its files are stored, and then never changed: every attempt publishes the very same record. */
  final: string | null;
}

/** A published record on its way out of its database. */
export interface RemovalRow {
  item: number;
  task: string;
  hashcode: string;
  /** Later than the version that goes, and earlier than any that is approved afterwards. */
  at: number;
}

export interface LogRow {
  id: number;
  item: number;
  at: number;
  actor: string;
  action: string;
  detail: string;
}

interface Tables {
  items: ItemRow;
  contents: ContentRow;
  forms: { id: string; form: string };
  approvals: ApprovalRow;
  removals: RemovalRow;
  pages: { id: string; head: string; bytes: Buffer };
  bands: { band: number; item: number };
  twins: { item: number; other: number; similarity: number };
  subpages: { item: number; subpage: number };
  log: LogRow;
}

export function table<Name extends keyof Tables>(
  db: Knex,
  name: Name,
): Knex.QueryBuilder<Tables[Name], Tables[Name][]> {
  return db<Tables[Name], Tables[Name][]>(`review_${name}`);
}

const MIGRATIONS: Migration[] = [
  async (db) => {
    await db.schema.createTable("review_items", (items) => {
      items.increments("id");
      for (const name of ["version", "run", "is_edited"]) items.integer(name).notNullable();
      for (const name of "task block origin digest hashcode form status reason title url".split(" "))
        items.text(name).notNullable();
      items.text("problem");
      items.text("published_as").index();
      for (const name of ["received_at", "updated_at"]) items.double(name).notNullable();
      items.unique("origin");
      for (const columns of ["hashcode", "status id", "task status id", "run id"]) items.index(columns.split(" "));
    });
    for (const statement of [
      `create table review_contents (item integer primary key, page text, sketch text, edits text not null,
         links text not null, changed text not null, payload text not null)`,
      "create index review_contents_by_page on review_contents (page) where page is not null",
      "create table review_forms (id text primary key, form text not null)",
      `create table review_approvals (item integer primary key, task text not null, version integer not null,
         approval text not null, final text)`,
      "create table review_bands (band bigint primary key, item integer not null)",
      "create table review_twins (item integer, other integer, similarity real not null, primary key (item, other))",
      "create table review_subpages (item integer, subpage integer, primary key (item, subpage))",
    ])
      await db.raw(statement);
    await db.schema.createTable("review_pages", (pages) => {
      pages.text("id").primary();
      pages.text("head").notNullable();
      pages.binary("bytes").notNullable();
    });
    await db.schema.createTable("review_log", (log) => {
      log.increments("id");
      log.integer("item").notNullable().index();
      log.double("at").notNullable();
      for (const name of ["actor", "action", "detail"]) log.text(name).notNullable();
    });
  },
  ({ schema }) =>
    schema.createTable("review_removals", (removals) => {
      removals.integer("item").primary();
      for (const name of ["task", "hashcode"]) removals.text(name).notNullable();
      removals.double("at").notNullable();
    }),
];

export async function openReview(review: Review): Promise<Review> {
  await migrate(review.db, "review", MIGRATIONS);
  return review;
}
