import type { Knex } from "knex";
import type * as Pg from "pg";
import type Cursor from "pg-cursor";
import { lazyPackage } from "../../engine/lazy.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Value } from "../../engine/values.ts";
import {
  CONNECT_TIMEOUT_MS,
  doubleQuote,
  type Driver,
  passOn,
  plainRows,
  ROWS_AT_ONCE,
  serverOf,
  toScalar,
} from "./driver.ts";
import { RepeatError } from "./failures.ts";
import { isPooled } from "./pooler.ts";
import { postgresSettings } from "./postgres-settings.ts";
import { watchSilence } from "./silence.ts";
import { optionsOf } from "./tls.ts";

const pg = lazyPackage<typeof Pg>("pg");
const pgCursor = lazyPackage<typeof Cursor>("pg-cursor");
const INDETERMINATE_TYPE = "42P18";
const VALUE_DOES_NOT_FIT = new Set(["22P02", "22003"]);

/** date, time, timestamp, timestamptz and interval stay as the server writes them, free of this machine's zone. */
const TEMPORAL_TYPES = new Set([1082, 1083, 1114, 1184, 1186]);
const getTypeParser = (oid: number): unknown => (TEMPORAL_TYPES.has(oid) ? String : pg().types.getTypeParser(oid));

/** PostgreSQL's text cannot hold NUL, nor can its JSON. */
function withoutNul(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNul) as Value;
  return typeof value === "string" ? value.replaceAll("\0", "") : value;
}

/**
 * The server infers each value's type from the place where it stands. It has no answer in `concat($1, …)` or
 * `$1 is null`, and the wrong one for 1.5 in `$1 > 0`. Here, by statement, are the places that it has complained
 * about. Their values are given the type that a literal would have.
 */
const typedPlaces = new Map<string, TypedPlaces>();

/** By place, counted from 1: whether every value needs a type there, or only a number. */
type TypedPlaces = ReadonlyMap<number, "all" | "numbers">;

function withTypes({ texts, values }: BoundStatement, places: TypedPlaces): BoundStatement {
  const castAt = (place: number): string => {
    if (places.has(place) && typeof values[place - 1] === "number") return "::numeric";
    return places.get(place) === "all" ? "::text" : "";
  };
  return { values, texts: texts.map((text, place) => castAt(place) + text) };
}

function complaintIn(error: unknown, values: Value[]): [number, "all" | "numbers"] | undefined {
  const { code, message, where = "" } = error as Pg.DatabaseError;
  const placeIn = (text: string): number => Number(/\$(\d+)/.exec(text)?.[1]);
  if (code === INDETERMINATE_TYPE && placeIn(message)) return [placeIn(message), "all"];
  const doesNotFit = VALUE_DOES_NOT_FIT.has(code ?? "") && typeof values[placeIn(where) - 1] === "number";
  return doesNotFit ? [placeIn(where), "numbers"] : undefined;
}

/**
 * A user named "sluice" has the schema of a shared state first on its path. There its tables would be mixed with the
 * state's, and one in `public` would be hidden by a namesake.
 */
const MEETS_STATE_SCHEMA = `select from pg_namespace where nspname = 'public' and has_schema_privilege(oid, 'create')
  and current_setting('search_path') like '"$user"%' and current_schema() = 'sluice' and to_regclass('formats') is not null`;
/** A pooler refuses these at the start of a connection, so they are set afterwards. */
const TIME_LIMITS = ["statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout"];
const REFUSES_A_TRANSACTION = /^\s*(vacuum|(create|drop|reindex)\b[\w\s]{0,40}\bconcurrently)\b/i;

type Settings = Record<string, string>;

/** Behind a pooler, a session's settings would be lost, and would reach other programs. Each transaction makes these. */
const transactionSettings = new WeakMap<Pg.Client, Settings>();

function set(client: Pg.Client, settings: Settings, isLocal: boolean): Promise<unknown> {
  const values = [Object.keys(settings), Object.values(settings), isLocal];
  return client.query(
    "select set_config(name, value, $3) from unnest($1::text[], $2::text[]) given (name, value)",
    values,
  );
}

async function setUpSession(client: Pg.Client, wanted: Settings): Promise<void> {
  const mustAvoidState = !wanted.search_path && (await client.query(MEETS_STATE_SCHEMA)).rowCount === 1;
  const settings = mustAvoidState ? { ...wanted, search_path: "public, sluice" } : wanted;
  if (Object.keys(settings).length === 0) return;
  if (await isPooled(client)) transactionSettings.set(client, settings);
  else await set(client, settings, false);
}

/** A statement that stands alone gets a transaction, if it needs one for its settings. */
async function send<Result>(client: Pg.Client, text: string, run: () => Promise<Result[]>): Promise<Result[]> {
  const settings = transactionSettings.get(client);
  if (!settings || client.getTransactionStatus() !== "I" || REFUSES_A_TRANSACTION.test(text)) return run();
  const beginsItself = /^\s*(begin|start)\b/i.test(text);
  await (beginsItself ? run() : client.query("begin"));
  await set(client, settings, true);
  // After a failure, COMMIT rolls back.
  return beginsItself ? [] : run().finally(() => client.query("commit"));
}

async function* rowsOf(client: Pg.Client, { text, values, types }: Pg.QueryConfig): AsyncGenerator {
  const cursor = client.query(new (pgCursor())(text, values, { types }));
  let isOpen = false;
  try {
    for (let rows; (rows = await cursor.read(ROWS_AT_ONCE)).length > 0; isOpen = false) {
      isOpen = true;
      yield* rows;
    }
  } finally {
    // One that has failed or ended has closed itself, and its connection may be gone.
    if (isOpen) await cursor.close();
  }
}

export const postgres: Driver = {
  config(connection) {
    const url = serverOf(connection);
    const { currentSchema, ...given } = optionsOf("postgres", url).others;
    const session: Settings = {
      ...(connection.stallMs !== undefined && { idle_in_transaction_session_timeout: String(connection.stallMs) }),
      ...Object.fromEntries(Object.entries(given).filter(([name]) => TIME_LIMITS.includes(name))),
      ...(currentSchema && { search_path: currentSchema.split(",").map(doubleQuote).join(", ") }),
    };
    for (const name of TIME_LIMITS) url.searchParams.delete(name);
    const settings = {
      ...postgresSettings(url.href, connection.directory),
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      application_name: "sluicebox",
    };
    const afterCreate = (client: Pg.Client, done: (error: unknown) => void): void => {
      // In a shared run, a process that waits for ever keeps the others from publishing.
      Promise.resolve(connection.stallMs === undefined || watchSilence(client, settings))
        .then(() => setUpSession(client, session))
        .then(() => done(undefined), done);
    };
    return {
      client: "pg",
      connection: { ...settings } as Knex.PgConnectionConfig,
      pool: { min: 0, max: 4, afterCreate },
    };
  },
  async begin(connection) {
    const settings = transactionSettings.get(connection as Pg.Client);
    if (settings) await set(connection as Pg.Client, settings, true);
  },
  run(connection, { texts, values }, take) {
    const client = connection as Pg.Client;
    const query = {
      text: texts.reduce((sql, piece, place) => `${sql}$${place}${piece}`),
      values: values.map(withoutNul).map(toScalar),
      types: { getTypeParser },
    };
    return send(client, query.text, async () =>
      take ? passOn(rowsOf(client, query), take) : plainRows((await client.query(query)).rows),
    );
  },
  async runRule(connection, statement, take) {
    const key = statement.texts.join("\0");
    const places = typedPlaces.get(key) ?? (new Map() as TypedPlaces);
    try {
      return await postgres.run(connection, withTypes(statement, places), take);
    } catch (error) {
      const complaint = complaintIn(error, statement.values);
      if (!complaint || places.has(complaint[0])) throw error;
      typedPlaces.set(key, new Map([...places, complaint]));
      throw new RepeatError(error);
    }
  },
  isRemote: true,
  quote: doubleQuote,
  types: { text: "text", number: "double precision", hashcode: "varchar(32)" },
  tableOptions: "",
  forUpdate: " for update",
  maxNameBytes: 63,
};
