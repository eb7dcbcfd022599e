// A run store keeps each record as JSON, which takes seconds to search at a million records. So each node keeps a copy
// of a block's values in an SQLite file, a column and an index for each key. It can always be made again.
import { hash } from "node:crypto";
import Database from "better-sqlite3";
import type { PublishedRecord } from "../../engine/contracts/run-store.ts";
import { flatten, type RecordPayload } from "../../engine/records/record-view.ts";
import { asList, type Value } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { type Comparable, comparedAs, fold, toComparableNumber } from "./query.ts";

/** Of a longer text only this much is in its column, so that the table stays quick to scan. The whole is in `texts`. */
export const SHORT_TEXT = 120;
const BUSY_TIMEOUT_MS = 60_000;
const MAPPED_BYTES = 2 ** 31;

/** How far the copy has followed the store: the last record id, position and entry of the log of changes. */
export interface Progress {
  id: number;
  position: number;
  change: number;
}

export class ColumnCache {
  readonly db: Database.Database;

  constructor(
    file: string,
    readonly columns: FlatColumn[],
    { isNew = false } = {},
  ) {
    this.db = new Database(file, { fileMustExist: !isNew, timeout: BUSY_TIMEOUT_MS });
    this.db.pragma(`mmap_size = ${MAPPED_BYTES}`);
    this.db.pragma(isNew ? "synchronous = off" : "synchronous = normal");
    if (!isNew) return;
    // Nobody reads it until it is finished.
    this.db.pragma("journal_mode = memory");
    this.db.exec(`
      create table records (position integer primary key, ${columns.map((_, at) => `c${at}, `).join("")} hashcode text, digest blob);
      create table texts (id integer primary key, position integer, place integer, text text);
      create table progress (id, position, change);
      insert into progress values (0, 0, 0);`);
  }

  get progress(): Progress {
    return this.db.prepare("select * from progress").get() as Progress;
  }

  set progress(progress: Progress) {
    this.db.prepare("update progress set id = :id, position = :position, change = :change").run(progress);
  }

  get count(): number {
    return this.db.prepare("select count(*) from records").pluck().get() as number;
  }

  /** Ends the filling of a new one. Indexes are made many times faster at once than row by row. */
  finish(): void {
    this.db.exec(`
      create index by_hashcode on records (hashcode);
      create index texts_of_record on texts (position);
      create index texts_of_column on texts (place);
      create trigger record_deleted after delete on records begin delete from texts where position = old.position; end;
      ${this.columns.map((_, at) => `create index by_c${at} on records (c${at});`).join("")}
      delete from records where position in (select min(position) from records group by hashcode having count(*) > 1);`);
    this.db.pragma("journal_mode = wal");
  }

  /** While a new one is filled, an earlier version is not looked for. */
  put(records: PublishedRecord[], { replaces = true } = {}): void {
    const { db, columns } = this;
    const isSame = db.prepare("select 1 from records where position = ? and digest = ?");
    const remove = db.prepare("delete from records where hashcode = ?");
    const add = db.prepare(`insert or ignore into records values (?, ${"?, ".repeat(columns.length)} ?, ?)`);
    const addText = db.prepare("insert into texts values (null, ?, ?, ?)");
    const write = db.transaction(() => {
      for (const { position, hashcode, payload } of records) {
        const values = flatten(columns, JSON.parse(payload) as RecordPayload);
        const digest = hash("md5", JSON.stringify(values), "buffer").subarray(0, 8);
        if (replaces && isSame.get(position, digest)) continue;
        if (replaces) remove.run(hashcode);
        const cells = columns.map((column) => toCell(column, values[column.name]));
        const short = cells.map((cell) => (typeof cell === "string" ? cell.slice(0, SHORT_TEXT) : cell));
        if (add.run(position, short, hashcode, digest).changes === 0) continue;
        for (const [place, cell] of cells.entries()) if (cell !== short[place]) addText.run(position, place, cell);
      }
    });
    write.immediate();
  }

  remove(hashcodes: string[]): void {
    this.db
      .prepare("delete from records where hashcode in (select value from json_each(?))")
      .run(JSON.stringify(hashcodes));
  }

  /** A page of all its hashcodes, in their own order. */
  hashcodesAfter(hashcode: string, limit: number): string[] {
    const query = "select hashcode from records where hashcode > ? order by hashcode limit ?";
    return this.db.prepare(query).pluck().all(hashcode, limit) as string[];
  }

  close(): void {
    this.db.close();
  }
}

/** Each item of a list stands between line breaks. */
function toCell(column: FlatColumn, value: Value | undefined): Comparable | null {
  const items = asList(value).filter((item) => item !== "");
  if (items.length === 0) return null;
  const [kind, text] = [comparedAs(column), items.join("\n")];
  if (kind === "list") return `\n${fold(text)}\n`;
  return (kind === "number" ? toComparableNumber(text) : undefined) ?? fold(text);
}
