import pg from "pg";
import { codeOf, SluiceError, UnavailableError } from "../../../engine/errors.ts";
import { once } from "../../../engine/lazy.ts";
import { connectionHint, describe, isGone, reasonOf, troubleIn } from "../../database/failures.ts";
import { requireOwnSession } from "../../database/pooler.ts";
import { postgresSettings } from "../../database/postgres-settings.ts";
import { APPLICATION_NAME, STATE_SCHEMA } from "../service-database.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** A cut cable gives no error, only silence. */
const SILENCE_MS = 20_000;
const IDLE_TRANSACTION_ENDED = "25P03";
const NO_PRIVILEGE = "42501";
/** Ids and counts stay far below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/**
 * A connection or a transaction. Without values the text may hold several statements, and gives the rows of all.
 * A transaction sends each statement at once, in order, so those that are awaited together cost one round trip.
 */
export interface Sql {
  all<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

/** The pool of connections to the state's database, with the server's troubles explained. It never tries twice. */
export class Connections {
  /** Without credentials. */
  readonly name: string;
  readonly #settings: pg.ClientConfig;
  readonly #pool: pg.Pool;
  readonly #prepared = new WeakSet<pg.PoolClient>();

  constructor(
    private readonly url: string,
    /** How long a process may stall inside a transaction before the server ends it. */
    readonly stallMs: number,
  ) {
    this.name = describe({ dialect: "postgres", location: url });
    this.#settings = {
      ...postgresSettings(url),
      application_name: APPLICATION_NAME,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: SILENCE_MS,
      keepAlive: true,
    };
    this.#pool = new pg.Pool({ ...this.#settings, max: 5, pipeline: true, types });
    // A connection that breaks while idle is dropped, and one that is in use fails its next statement.
    this.#pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  /** Each doubling makes it wait twice as long for an answer, so that a long statement gets through in the end. */
  async use<Result>(action: (sql: Sql) => Promise<Result>, doublings = 0): Promise<Result> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.#pool.connect();
      const sql = toSql(client, SILENCE_MS * 2 ** Math.min(doublings, 6));
      if (!this.#prepared.has(client)) {
        await requireOwnSession(client, this.#settings);
        await sql.all(`set search_path = ${STATE_SCHEMA}; set jit = off; set default_transaction_isolation = 'read committed';
          set idle_in_transaction_session_timeout = ${this.stallMs}`);
        this.#prepared.add(client);
      }
      const result = await action(sql);
      client.release();
      return result;
    } catch (error) {
      // Closing it ends its transaction, whatever state that is in.
      client?.release(true);
      throw this.explain(error, client === undefined);
    }
  }

  explain(error: unknown, wasConnecting = false): unknown {
    if (error instanceof SluiceError) return error;
    const place = `the state database ${this.name}`;
    const isSilent = error instanceof Error && /^(Query read timeout|timeout exceeded)/.test(error.message);
    if (isGone(error) || isSilent || codeOf(error) === IDLE_TRANSACTION_ENDED)
      return new UnavailableError("unavailable", `${place} cannot be reached (${reasonOf(error)})`, { cause: error });
    if (wasConnecting)
      return new SluiceError(
        "state",
        `cannot connect to ${place} (${reasonOf(error)}); ${connectionHint(error) ?? "check the --state address"}`,
      );
    if (codeOf(error) === NO_PRIVILEGE)
      return new SluiceError(
        "state",
        `${place}: ${reasonOf(error).replace(/^[^]* - /, "")}; its user must be able to create the schema "${STATE_SCHEMA}", or own it`,
      );
    return troubleIn(error, { dialect: "postgres", location: this.url }) ?? error;
  }

  readonly close = once(() => this.#pool.end());
}

function toSql(client: pg.PoolClient, silenceMs: number): Sql {
  return {
    async all<Row>(text: string, values?: unknown[]): Promise<Row[]> {
      const query = { text, values, query_timeout: silenceMs };
      const results: pg.QueryResult | pg.QueryResult[] = await client.query(query);
      return [results].flat().flatMap(({ rows }) => rows as Row[]);
    },
  };
}

/** Turns rows into one array for each of the named fields, for `unnest`. */
export function columnsOf<Row>(rows: Row[], ...names: (keyof Row)[]): unknown[][] {
  return names.map((name) => rows.map((row) => row[name] ?? null));
}
