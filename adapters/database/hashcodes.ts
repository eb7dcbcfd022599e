import { codeOf } from "../../engine/errors.ts";
import type { RecordView } from "../../engine/records/record-view.ts";
import type { Value } from "../../engine/values.ts";
import { NewerFormatError, RepeatError } from "./failures.ts";
import type { Session } from "./session.ts";

/** The table's format. A row says which wrote it, so that a later version can tell, and an earlier one refuse. */
const FORMAT = 1;
const TABLE = "sluice_hashcode";
const DUPLICATE_CODES = new Set(["23505", "ER_DUP_ENTRY"]);

interface HashcodeRow {
  hashcode: string;
  digest: string;
  revision: number | string;
  extracted_at: number | string;
  written_at: number | string;
  format: number;
}

export interface Claim {
  record: RecordView;
  status: "new" | "changed" | "unchanged";
  /** False also for a record that is being replayed after a crash, which keeps the status that it had then. */
  mustWrite: boolean;
  /** It differs from the stored version, but was extracted before it. */
  isStale?: boolean;
}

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
 * two processes that insert one hashcode the second begins again, so each version of a record has one writer. A version that
 * was extracted before the stored one is stale, and is skipped.
 */
export async function claimHashcodes(session: Session, records: RecordView[]): Promise<Claim[]> {
  const hashcodes = records.map(({ hashcode }) => hashcode);
  const query = `select * from ${TABLE} where hashcode in (\0) order by hashcode${session.driver.forUpdate}`;
  const known = new Map((await session.queryIn<HashcodeRow>(query, hashcodes)).map((row) => [row.hashcode, row]));
  const claims = records.map((record) => judge(record, known.get(record.hashcode)));
  for (const { record, mustWrite } of claims) {
    const { hashcode, digest, extractedAt } = record;
    if (extractedAt <= Number(known.get(hashcode)?.extracted_at ?? Infinity)) continue;
    const change = mustWrite ? ", digest = \0, written_at = \0, revision = revision + 1" : "";
    const values = [extractedAt, ...(mustWrite ? [digest, extractedAt] : []), hashcode];
    await session.query(`update ${TABLE} set extracted_at = \0${change} where hashcode = \0`, values);
  }
  await insertHashcodes(
    session,
    records.filter(({ hashcode }) => !known.has(hashcode)),
  );
  return claims;
}

function judge(record: RecordView, row: HashcodeRow | undefined): Claim {
  if (!row) return { record, status: "new", mustWrite: true };
  if (row.format > FORMAT)
    throw new NewerFormatError(`its table ${TABLE} has format ${row.format}, from a newer Sluicebox; upgrade`);
  const differs = record.digest !== row.digest;
  if (record.extractedAt > Number(row.extracted_at))
    return { record, status: differs ? "changed" : "unchanged", mustWrite: differs };
  const isReplay = !differs && record.extractedAt === Number(row.written_at);
  if (isReplay) return { record, status: Number(row.revision) === 1 ? "new" : "changed", mustWrite: false };
  return { record, status: "unchanged", mustWrite: false, isStale: differs };
}

async function insertHashcodes(session: Session, records: RecordView[]): Promise<void> {
  const columns = ["hashcode", "task", "block", "digest", "revision", "extracted_at", "written_at", "format"];
  const rowOf = ({ hashcode, layout, block, digest, extractedAt: at }: RecordView): Value[] => [
    hashcode,
    layout.task,
    block.id,
    digest,
    1,
    at,
    at,
    FORMAT,
  ];
  await session.insert(TABLE, columns, records.map(rowOf)).catch((error: unknown) => {
    // Another process has just claimed one of them. The next look finds its row.
    throw DUPLICATE_CODES.has(codeOf(error)) ? new RepeatError(error) : error;
  });
}
