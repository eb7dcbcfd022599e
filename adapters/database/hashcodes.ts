import type { RecordView } from "../../engine/records/record-view.ts";
import { placeholders, type Session } from "./session.ts";

/** The table's format. A row says which wrote it, so that a later version can tell, and an earlier one refuse. */
const FORMAT = 1;
const TABLE = "sluice_hashcode";

interface HashcodeRow {
  hashcode: string;
  digest: string;
  revision: number | string;
  extracted_at: number | string;
  written_at: number | string;
  format: number;
}

export interface Claim {
  status: "new" | "changed" | "unchanged";
  /** False also for a record that is being replayed after a crash, which keeps the status that it had then. */
  mustWrite: boolean;
}

export class NewerFormatError extends Error {}

export async function createHashcodeTable(session: Session): Promise<void> {
  const { types, tableOptions } = session.driver;
  await session.query(`create table if not exists ${TABLE} (
    hashcode ${types.hashcode} not null primary key, task ${types.text} not null, block ${types.text} not null,
    digest ${types.hashcode} not null, revision integer not null, extracted_at bigint not null, written_at bigint not null,
    format smallint not null)${tableOptions}`);
}

export async function forgetHashcodes(session: Session, task: string, block: string): Promise<void> {
  await session.query(`delete from ${TABLE} where task = \0 and block = \0`, [task, block]);
}

/**
 * Claims the records' hashcodes, before anything else is written in their transaction. Known rows are locked, and of
 * two processes that insert one hashcode the second fails, so each version of a record has one writer. A version that
 * was extracted before the stored one is stale, and is skipped.
 */
export async function claimHashcodes(session: Session, records: RecordView[]): Promise<Claim[]> {
  const hashcodes = records.map(({ hashcode }) => hashcode);
  const query = `select * from ${TABLE} where hashcode in (${placeholders(hashcodes.length)}) order by hashcode${session.driver.forUpdate}`;
  const known = new Map((await session.query<HashcodeRow>(query, hashcodes)).map((row) => [row.hashcode, row]));
  const inserts: (string | number)[][] = [];
  const claims: Claim[] = [];
  for (const { hashcode, digest, extractedAt, layout, block } of records) {
    const row = known.get(hashcode);
    if (row && row.format > FORMAT)
      throw new NewerFormatError(`its table ${TABLE} has format ${row.format}, from a newer Sluicebox; upgrade`);
    if (!row) {
      inserts.push([hashcode, layout.task, block.id, digest, 1, extractedAt, extractedAt, FORMAT]);
      claims.push({ status: "new", mustWrite: true });
    } else if (extractedAt <= Number(row.extracted_at)) {
      const isReplay = digest === row.digest && extractedAt === Number(row.written_at);
      claims.push({
        status: !isReplay ? "unchanged" : Number(row.revision) === 1 ? "new" : "changed",
        mustWrite: false,
      });
    } else {
      const isChanged = digest !== row.digest;
      const change = isChanged ? ", digest = \0, written_at = \0, revision = revision + 1" : "";
      const values = [extractedAt, ...(isChanged ? [digest, extractedAt] : []), hashcode, extractedAt];
      await session.query(
        `update ${TABLE} set extracted_at = \0${change} where hashcode = \0 and extracted_at < \0`,
        values,
      );
      claims.push({ status: isChanged ? "changed" : "unchanged", mustWrite: isChanged });
    }
  }
  await session.insert(
    TABLE,
    ["hashcode", "task", "block", "digest", "revision", "extracted_at", "written_at", "format"],
    inserts,
  );
  return claims;
}
