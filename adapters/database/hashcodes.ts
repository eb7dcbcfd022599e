import { codeOf } from "../../engine/errors.ts";
import type { Change, Decision } from "../../engine/records/decide.ts";
import { identityKeys, nameOf, type RecordView } from "../../engine/records/record-view.ts";
import { digestOf, type Value } from "../../engine/values.ts";
import type { Dialect } from "../../rdf/plan.ts";
import { NewerFormatError, RepeatError } from "./failures.ts";
import type { Session } from "./session.ts";

/**
 * A row says which format it has, so that a later version can tell, and an earlier one refuse. The second format added
 * the rows of missing records, and aliases, whose `digest` is the hashcode that they stand for.
 */
const FORMAT = 2;
export const HASHCODE_TABLE = "sluice_hashcode";
const DUPLICATE_CODES = new Set(["23505", "ER_DUP_ENTRY"]);
/** The digest of a record that was deleted. Its row stays, so that no late process writes the record back. */
const DELETED = "deleted";
/** As `written_at`: the record's statements have run, but its table has been dropped since. */
const UNWRITTEN = 0;

interface HashcodeRow {
  hashcode: string;
  digest: string;
  revision: number | string;
  extracted_at: number | string;
  written_at: number | string;
  format: number;
}

export interface Claim extends Decision {
  /** The record's hashcode in this database. */
  hashcode: string;
  status: Change | "unchanged";
  /** False also for a record that is being replayed after a crash, which keeps the status that it had then. */
  mustWrite: boolean;
  /** It differs from the stored version, but was extracted before it. */
  isStale?: boolean;
}

export async function createHashcodeTable(session: Session): Promise<void> {
  const { types, tableOptions } = session.driver;
  await session.query(`create table if not exists ${HASHCODE_TABLE} (
    hashcode ${types.hashcode} not null primary key, task ${types.text} not null, block ${types.text} not null,
    digest ${types.hashcode} not null, revision integer not null, extracted_at bigint not null, written_at bigint not null,
    format smallint not null)${tableOptions}`);
}

/** A condition on a column of ids. MySQL would compare them without case. */
export function isExactly(column: string, dialect: Dialect): string {
  return dialect === "mysql" ? `cast(${column} as binary) = cast(\0 as binary)` : `${column} = \0`;
}

/** One block's rows among the hashcodes. */
export class BlockHashcodes {
  readonly #where: string;
  readonly #ids: Value[];

  constructor(
    private readonly session: Session,
    dialect: Dialect,
    task: string,
    block: string,
  ) {
    this.#where = `where ${isExactly("task", dialect)} and ${isExactly("block", dialect)}`;
    this.#ids = [task, block];
  }

  async exist(): Promise<boolean> {
    return (await this.session.query(`select 1 from ${HASHCODE_TABLE} ${this.#where} limit 1`, this.#ids)).length > 0;
  }

  /** Those from `before` on belong to another process, which has already made the tables anew. */
  async forget(before: number): Promise<void> {
    await this.session.query(`delete from ${HASHCODE_TABLE} ${this.#where} and written_at < \0`, [
      ...this.#ids,
      before,
    ]);
  }

  async markUnwritten(): Promise<void> {
    await this.session.query(`update ${HASHCODE_TABLE} set written_at = ${UNWRITTEN} ${this.#where}`, this.#ids);
  }
}

export async function writtenAmong(session: Session, hashcodes: string[]): Promise<string[]> {
  const query = `select hashcode from ${HASHCODE_TABLE} where hashcode in (\0) and written_at <> ${UNWRITTEN}`;
  return (await session.queryIn<HashcodeRow>(query, hashcodes)).map(({ hashcode }) => hashcode);
}

/**
 * Claims the records' hashcodes, before anything else is written in their transaction. Known rows are locked, and of
 * two processes that insert one hashcode the second begins again, so each version of a record has one writer. A version
 * that was extracted before the stored one is stale, and is skipped.
 */
export async function claimHashcodes(session: Session, decisions: Decision[]): Promise<Claim[]> {
  const records = decisions.map(({ record }) => record);
  const aliases = await rowsOf(
    session,
    records.flatMap((record) => aliasOf(record) ?? []),
  );
  const known = await rowsOf(session, [
    ...records.map(({ hashcode }) => hashcode),
    ...[...aliases.values()].map(({ digest }) => digest),
  ]);
  const added = new Map<string, Value[]>();
  const claims: Claim[] = [];
  for (const decision of decisions) {
    const { record } = decision;
    const [alias, at] = [aliasOf(record), record.extractedAt];
    const row = known.get(record.hashcode) ?? known.get(aliases.get(alias ?? "")?.digest ?? "");
    const claim = { ...decision, hashcode: row?.hashcode ?? record.hashcode, ...judge(decision, row) };
    claims.push(claim);
    const ids = [record.layout.task, record.block.id];
    if (!row && claim.mustWrite) added.set(record.hashcode, [...ids, claimedDigest(record), 1, at, at, 1]);
    // A state that is new knows the record only by the hashcode that its values give today.
    if (alias && !aliases.has(alias) && record.hashcode !== record.ownHashcode)
      added.set(alias, [...ids, record.hashcode, 0, at, at, FORMAT]);
    if (row && (claim.mustWrite || at > Number(row.extracted_at))) await advance(session, claim, row);
  }
  const columns = ["hashcode", "task", "block", "digest", "revision", "extracted_at", "written_at", "format"];
  await session
    .insert(
      HASHCODE_TABLE,
      columns,
      [...added].map(([hashcode, rest]) => [hashcode, ...rest]),
    )
    .catch((error: unknown) => {
      // Another process has just claimed one of them. The next look finds its row.
      throw DUPLICATE_CODES.has(codeOf(error)) ? new RepeatError(error) : error;
    });
  return claims;
}

async function rowsOf(session: Session, hashcodes: string[]): Promise<Map<string, HashcodeRow>> {
  const query = `select * from ${HASHCODE_TABLE} where hashcode in (\0) order by hashcode${session.driver.forUpdate}`;
  const rows = hashcodes.length > 0 ? await session.queryIn<HashcodeRow>(query, hashcodes) : [];
  const newer = rows.find(({ format }) => format > FORMAT);
  if (newer)
    throw new NewerFormatError(
      `its table ${HASHCODE_TABLE} has format ${newer.format}, from a newer Sluicebox; upgrade`,
    );
  return new Map(rows.map((row) => [row.hashcode, row]));
}

/** Only a block that has been edited or upgraded has records under other hashcodes than their own. */
function aliasOf(record: RecordView): string | undefined {
  const { block, payload } = record;
  return block.past?.hasChanged && !payload.missing
    ? digestOf(["alias", record.ownHashcode, identityKeys(block).map(nameOf)])
    : undefined;
}

function claimedDigest({ digest, payload: { missing } }: RecordView): string {
  return missing ? (missing.mode === "delete" ? DELETED : digestOf([digest, missing.mode])) : digest;
}

function judge(
  { record, change, filled }: Decision,
  row: HashcodeRow | undefined,
): Pick<Claim, "status" | "mustWrite" | "isStale"> {
  const isMissing = change === "missing";
  if (!row) return { status: isMissing ? change : "new", mustWrite: !isMissing };
  const differs = claimedDigest(record) !== row.digest;
  if (record.extractedAt <= Number(row.extracted_at)) {
    const isReplay = !differs && record.extractedAt === Number(row.written_at);
    const replayed = isMissing || change === "unchanged" ? change : "changed";
    if (isReplay) return { status: Number(row.revision) === 1 ? "new" : replayed, mustWrite: false };
    return { status: isMissing ? change : "unchanged", mustWrite: false, isStale: differs };
  }
  if (isMissing) return { status: change, mustWrite: differs };
  if (row.digest === DELETED) return { status: "new", mustWrite: true };
  // The decision stands if it was made against the version that this database has.
  const isInStep = record.before !== undefined && claimedDigest(record.before) === row.digest;
  const isChanged = isInStep ? change === "changed" : differs;
  return {
    status: isChanged ? "changed" : "unchanged",
    mustWrite: differs || filled.length > 0 || Number(row.written_at) === UNWRITTEN,
  };
}

async function advance(session: Session, { record, status, mustWrite }: Claim, row: HashcodeRow): Promise<void> {
  const at = record.extractedAt;
  const revision = status === "new" ? 1 : Number(row.revision) + 1;
  const change = mustWrite ? ", digest = \0, written_at = \0, revision = \0, format = \0" : "";
  const values = mustWrite ? [claimedDigest(record), at, revision, record.payload.missing ? FORMAT : 1] : [];
  await session.query(`update ${HASHCODE_TABLE} set extracted_at = \0${change} where hashcode = \0`, [
    at,
    ...values,
    row.hashcode,
  ]);
}
