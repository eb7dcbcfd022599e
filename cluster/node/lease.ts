import type { Knex } from "knex";
import pg from "pg";
import { isGone } from "../../adapters/database/failures.ts";
import { postgresSettings } from "../../adapters/database/postgres-settings.ts";
import { STATE_SCHEMA } from "../../adapters/state/service-database.ts";
import { UnavailableError } from "../../engine/errors.ts";
import { LEASE_MS, type LeaseAnswer, type LeaseRequest } from "../protocol/state.ts";

const TABLE = `${STATE_SCHEMA}.cluster_lease`;
const IS_HELD = "expires_at > clock_timestamp()";
const EXTEND = `expires_at = clock_timestamp() + interval '${LEASE_MS} milliseconds'`;
const LOOK = `select epoch, case when ${IS_HELD} then holder end as holder from ${TABLE}`;
/** While a transaction of the last leader is open, the row is skipped. */
const TAKE = `update ${TABLE} set epoch = epoch + 1, holder = $1, members = $2, ${EXTEND}
  where cluster = (select cluster from ${TABLE} where not ${IS_HELD} for update skip locked) returning epoch, holder`;
const RENEW = `update ${TABLE} set members = $2, ${EXTEND}
  where holder = $1 and epoch = $3 and ${IS_HELD} returning epoch, holder`;
const RELEASE = `update ${TABLE} set expires_at = '-infinity' where holder = $1 and epoch = $2`;
const TIME_LIMITS = `set local idle_in_transaction_session_timeout = ${LEASE_MS};
  set local statement_timeout = ${2 * LEASE_MS}`;

/** One node's hold on the lease. Each request is a single statement, so a pause leaves no lock behind. */
export class Lease {
  /** A connection of its own, so that a renewal never waits behind other work. */
  readonly #pool: pg.Pool;

  constructor(
    url: string,
    private readonly id: string,
  ) {
    this.#pool = new pg.Pool({
      ...postgresSettings(url),
      max: 1,
      connectionTimeoutMillis: LEASE_MS,
      query_timeout: LEASE_MS,
      // A pooler refuses it as a parameter of the connection.
      onConnect: (client) => void client.query(`set statement_timeout = ${LEASE_MS}`).catch(() => undefined),
    });
    // A broken connection is dropped, and the next request makes another.
    this.#pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  async consult(request: LeaseRequest, members: string[]): Promise<LeaseAnswer> {
    const query = async (sql: string, ...values: unknown[]): Promise<{ epoch: number; holder: string | null }[]> =>
      (await this.#pool.query<{ epoch: number; holder: string | null }>(sql, values)).rows;
    let granted;
    if (request.type === "take") [granted] = await query(TAKE, this.id, JSON.stringify(members));
    if (request.type === "renew") [granted] = await query(RENEW, this.id, JSON.stringify(members), request.epoch);
    if (request.type === "release") await query(RELEASE, this.id, request.epoch);
    const { epoch = 0, holder } = granted ?? (await query(LOOK))[0] ?? {};
    return { epoch, holder: holder ?? undefined, isGranted: granted !== undefined };
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}

export function notLeader(cause?: unknown): UnavailableError {
  return new UnavailableError("not-leader", "this node does not lead the cluster just now; try again", { cause });
}

/**
 * A transaction that commits only within the epoch. Its lock on the lease keeps the next leader out until it has ended,
 * and the server ends it if it idles, as it does when its node is paused or cut off.
 */
export async function fenced<Result>(
  db: Knex,
  epoch: number,
  action: (db: Knex.Transaction) => Promise<Result>,
): Promise<Result> {
  const check = async (transaction: Knex): Promise<void> => {
    const sql = `select from ${TABLE} where epoch = ? and ${IS_HELD} for key share`;
    if ((await transaction.raw<pg.QueryResult>(sql, [epoch])).rowCount !== 1) throw notLeader();
  };
  const progress = { isCommitting: false };
  try {
    return await db.transaction(async (transaction) => {
      await transaction.raw(TIME_LIMITS);
      await check(transaction);
      const result = await action(transaction);
      await check(transaction);
      progress.isCommitting = true;
      return result;
    });
  } catch (error) {
    if (!isGone(error)) throw error;
    if (!progress.isCommitting) throw notLeader(error);
    throw new UnavailableError("unavailable", "the database went away during a commit, which may have been made", {
      cause: error,
    });
  }
}
