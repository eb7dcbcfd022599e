import type { Knex } from "knex";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json, Scalar, Value } from "../../engine/values.ts";
import type { Connection } from "../../rdf/plan.ts";

export type LocatedConnection = Connection & {
  location: string;
  /** The server ends a transaction that is idle for this long, so that a paused process holds up no other. */
  stallMs?: number;
  /** The files that the address names are relative to it. */
  directory?: string;
};
export type ResultRow = Record<string, Json>;
export type TakeRows = (rows: ResultRow[]) => Promise<void>;

/**
 * What differs between the databases. Statements go straight to the client library, on knex's connection, so that
 * their text arrives untouched.
 */
export interface Driver {
  config(connection: LocatedConnection): Knex.Config;
  /** With `take`, the rows go there as they come, and none is returned. */
  run(connection: unknown, statement: BoundStatement, take?: TakeRows): Promise<ResultRow[]>;
  /** Takes the place of `run` for the statements of a rule file. */
  runRule?(connection: unknown, statement: BoundStatement, take?: TakeRows): Promise<ResultRow[]>;
  /** Told why a connection could not be made. Gives whether to try once more, which it will do in another way. */
  fallBack?(error: unknown, connection: LocatedConnection): boolean;
  /** Called at the start of each transaction. */
  begin?(connection: unknown): Promise<void>;
  /** Called when a transaction has failed, before its connection is used again. */
  recover?(connection: unknown): void;
  /** Whether a statement costs a round trip, so that rows are better sent many at once. */
  isRemote: boolean;
  quote(name: string): string;
  types: { text: string; number: string; hashcode: string };
  tableOptions: string;
  /** Locks the rows that a select returns. SQLite has one writer anyway. */
  forUpdate: string;
  maxNameBytes: number;
}

export const CONNECT_TIMEOUT_MS = 10_000;
export const ROWS_AT_ONCE = 200;

export function doubleQuote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function toScalar(value: Value): Scalar {
  return Array.isArray(value) ? JSON.stringify(value) : value;
}

function toJson(value: unknown): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString() : (value as Json);
}

/** Gives no rows for the report that a client returns in their place. */
export function plainRows(rows: unknown): ResultRow[] {
  return Array.isArray(rows)
    ? rows.map((row: object) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, toJson(value)])))
    : [];
}

export async function passOn(rows: Iterable<unknown> | AsyncIterable<unknown>, take: TakeRows): Promise<never[]> {
  const batch: unknown[] = [];
  for await (const row of rows) if (batch.push(row) === ROWS_AT_ONCE) await take(plainRows(batch.splice(0)));
  if (batch.length > 0) await take(plainRows(batch));
  return [];
}

/** The server's address with its credentials in place. JDBC addresses carry them in the query. */
export function serverOf({ location, username, password }: LocatedConnection): URL {
  const url = new URL(location.replace("@/", "@localhost/"));
  const encode = (given: string | null | undefined, written: string): string =>
    // A % that starts no escape is part of the password.
    given ? encodeURIComponent(given) : written.replace(/%(?![\da-f]{2})/gi, "%25");
  url.username = encode(username ?? url.searchParams.get("user"), url.username);
  url.password = encode(password ?? url.searchParams.get("password"), url.password);
  for (const name of ["user", "password"]) url.searchParams.delete(name);
  return url;
}
