// Rewrites what is stored of one task in place. Hashcodes, digests and ids stay, so every record remains the same record.
import type { Knex } from "knex";
import { isPostgres } from "./service-database.ts";

const PAGE_SIZE = 200;

export interface Rewriter {
  text(text: string): string;
  deflated(bytes: Buffer): Buffer;
}

/** `where` picks the task's rows, with `?` for its id, and `keys` tell them apart. */
export type StoredTexts = [table: string, where: string, keys: string[], columns: string[]];

const OF_ITS_RUNS = "run in (select id from runs where task = ?)";

/** The records come first, since a rewriter may learn from them. */
export function textsOfState(db: Knex): StoredTexts[] {
  const work: StoredTexts[] = isPostgres(db)
    ? [
        ["waiting_jobs", OF_ITS_RUNS, ["id"], ["job"]],
        ["job", "name in (select 'run-' || id from runs where task = ?)", ["id"], ["data"]],
        ["gathered", OF_ITS_RUNS, ["run", "gathering", "id"], ["row_text"]],
      ]
    : [
        ["jobs", OF_ITS_RUNS, ["id"], ["work"]],
        ["gathered", OF_ITS_RUNS, ["run", "gathering", "id"], ["row"]],
      ];
  return [
    ["payloads", "exists (select 1 from records where records.id = payloads.id and task = ?)", ["id"], ["json"]],
    ["records", "task = ? and error is not null", ["id"], ["error"]],
    ["history", "task = ?", ["id"], ["old"]],
    ...work,
    ["problems", OF_ITS_RUNS, ["id"], ["detail"]],
    ["memory", "task = ?", ["space", "key"], ["value"]],
    ["cache", "task = ?", ["key"], ["text", "bytes"]],
  ];
}

/** Gives the tables that it changed. */
export async function rewrite(db: Knex, task: string, texts: StoredTexts[], rewriter: Rewriter): Promise<string[]> {
  const changed = new Set<string>();
  for (const [table, where, keys, columns] of texts) {
    if (!(await db.schema.hasTable(table))) continue;
    const rows = (): Knex.QueryBuilder => db(table).whereRaw(where, [task]);
    for (let last: Row | undefined, page: Row[]; ; last = page.at(-1)) {
      const query = rows()
        .select([...keys, ...columns])
        .orderBy(keys)
        .limit(PAGE_SIZE);
      if (last)
        void query.whereRaw(`(??) > (${keys.map(() => "?").join(", ")})`, [
          keys,
          ...keys.map((key) => last?.[key] as string),
        ]);
      page = (await query) as Row[];
      if (page.length === 0) break;
      // No transaction: on SQLite another task would wait for its lock, on the very thread that it needs to finish.
      for (const row of page)
        for (const column of columns) {
          const before = asStored(row[column]);
          const after = Buffer.isBuffer(before) ? rewriter.deflated(before) : before && rewriter.text(before);
          if (after === before) continue;
          // Another process of a shared run may have replaced it meanwhile.
          const same = { ...Object.fromEntries(keys.map((key) => [key, row[key]])), [column]: before };
          await rows()
            .where(same)
            .update({ [column]: after });
          changed.add(table);
        }
    }
  }
  return [...changed];
}

type Row = Record<string, unknown>;

function asStored(value: unknown): string | Buffer | null {
  return value === null || typeof value === "string" || Buffer.isBuffer(value) ? value : JSON.stringify(value);
}
