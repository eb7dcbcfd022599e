import type * as Pg from "pg";
import { lazyPackage } from "../../engine/lazy.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Value } from "../../engine/values.ts";
import { CONNECT_TIMEOUT_MS, doubleQuote, type Driver, plainRows, serverOf, toScalar } from "./driver.ts";
import { RepeatError } from "./failures.ts";
import { watchSilence } from "./silence.ts";

const pg = lazyPackage<typeof Pg>("pg");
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
const AVOID_STATE_SCHEMA = `select set_config('search_path', 'public, sluice', false)
  from pg_namespace where nspname = 'public' and has_schema_privilege(oid, 'create')
  and current_setting('search_path') like '"$user"%' and current_schema() = 'sluice' and to_regclass('formats') is not null`;

export const postgres: Driver = {
  config(connection) {
    const url = serverOf(connection);
    const settings = {
      connectionString: url.href,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      application_name: "sluicebox",
      idle_in_transaction_session_timeout: connection.stallMs,
    };
    const afterCreate = (client: Pg.Client, done: (error: unknown) => void): void => {
      // In a shared run, a process that waits for ever keeps the others from publishing.
      Promise.resolve(connection.stallMs === undefined || watchSilence(client, settings))
        .then(() => client.query(AVOID_STATE_SCHEMA))
        .then(() => done(undefined), done);
    };
    return {
      client: "pg",
      connection: { ...settings },
      searchPath: url.searchParams.get("currentSchema")?.split(","),
      pool: { min: 0, max: 4, afterCreate },
    };
  },
  async run(connection, { texts, values }) {
    const result = await (connection as Pg.Client).query({
      text: texts.reduce((sql, piece, place) => `${sql}$${place}${piece}`),
      values: values.map(withoutNul).map(toScalar),
      types: { getTypeParser },
    });
    return plainRows(result.rows);
  },
  async runRule(connection, statement) {
    const key = statement.texts.join("\0");
    const places = typedPlaces.get(key) ?? (new Map() as TypedPlaces);
    try {
      return await postgres.run(connection, withTypes(statement, places));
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
