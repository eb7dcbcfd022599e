// Tells apart what a database's error can mean: try again now, wait, end the run, or refuse one record.
import { codeOf, diskError, messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { Connection } from "../../rdf/plan.ts";

const GONE_CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|080..|57P0[1235]|53300|25006|25P03|PROTOCOL_.*|ER_(SERVER_SHUTDOWN|CONNECTION_KILLED|CON_COUNT_ERROR|QUERY_INTERRUPTED))$/;
/** Of the client libraries' own errors, which have no code. */
const GONE_MESSAGES =
  /connection (terminated|is in closed state|error|lost)|not queryable|socket (has been ended|is closed)|Timeout acquiring a connection|timeout expired/i;
/** mysql2 has no name for this number. */
const MARIADB_CONNECTION_KILLED = 1927;
const LOCK_CODES = /^(SQLITE_BUSY.*|40001|40P01|55P03|ER_LOCK_(DEADLOCK|WAIT_TIMEOUT))$/;
const FULL_CODES = /^(53100|ER_DISK_FULL|ER_RECORD_FILE_FULL)$/;
const MAX_REASON_LENGTH = 500;
const MAX_REPEATS = 200;

export class NewerFormatError extends Error {}

/** The transaction failed, and should succeed if it is begun again at once. */
export class RepeatError extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

/** A plug-in threw while the database was well, whatever the error looks like. */
export class PluginRefusal extends Error {}

/** A plug-in's call was given up. It may still have a statement under way, so its connection is not used again. */
export class AbandonedError extends Error {
  /** @param trouble Reported in its place, if the record is not at fault. */
  constructor(
    message: string,
    readonly trouble?: SluiceError,
  ) {
    super(message);
  }
}

export async function repeating<Result>(action: () => Promise<Result>): Promise<Result> {
  for (let repeats = 0; ; repeats++) {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof RepeatError) || repeats >= MAX_REPEATS) throw error;
    }
  }
}

/** Without knex's copy of the statement, which would repeat the record. */
export function reasonOf(error: unknown): string {
  const { sqlMessage, detail } = (error ?? {}) as { sqlMessage?: string; detail?: string };
  const message = sqlMessage ?? messageOf(error).replace(/^(insert|update|delete|select|with|commit)\b[^]* - /i, "");
  return `${message || codeOf(error)}${detail ? ` (${detail})` : ""}`.slice(0, MAX_REASON_LENGTH);
}

export function describe({ dialect, location = "" }: Connection): string {
  return dialect === "sqlite" ? location : location.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
}

export function isGone(error: unknown): boolean {
  if (error instanceof PluginRefusal || !(error instanceof Error)) return false;
  if ("errno" in error && error.errno === MARIADB_CONNECTION_KILLED) return true;
  return codeOf(error) ? GONE_CODES.test(codeOf(error)) : GONE_MESSAGES.test(error.message);
}

/** What to do about a failure to connect, if TLS or a pooler was its cause. */
export function connectionHint(error: unknown): string | undefined {
  const [code, message] = [codeOf(error), error instanceof Error ? error.message : ""];
  if (/does not support (SSL|secure)/.test(message)) return "the url asks for TLS, which the server does not offer";
  if (/ALTNAME_INVALID|does not match certificate/.test(code + message))
    return "connect by a name that the server's certificate has";
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET)|self.signed certificate|unable to (verify|get)/.test(code + message))
    return "name the authority of the server's certificate in the url, with sslrootcert=FILE or ssl-ca=FILE";
  if (/unsupported startup parameter/.test(message))
    return "a pooler such as PgBouncer cannot pass that on; take it out of the url, and set it with `alter role`";
  return undefined;
}

export function unreachable(error: unknown, connection: Connection): UnavailableError {
  const message = `the database ${describe(connection)} cannot be reached (${reasonOf(error)})`;
  return new UnavailableError("unavailable", message, { cause: error });
}

/**
 * The error for trouble with the database as a whole: passing, or fatal to the run. Gives nothing if the database
 * merely refused a statement.
 */
export function troubleIn(error: unknown, connection: Connection): SluiceError | undefined {
  const [code, place] = [codeOf(error), `the database ${describe(connection)}`];
  if (error instanceof AbandonedError) return error.trouble;
  if (error instanceof NewerFormatError) return new SluiceError("newer-format", `${place}: ${error.message}`);
  if (FULL_CODES.test(code))
    return new SluiceError("disk", `${place} is out of space; free some and run the command again`, { cause: error });
  if (LOCK_CODES.test(code))
    return new UnavailableError("unavailable", `${place} is locked by another program`, { cause: error });
  if (code.startsWith("SQLITE_")) return diskError(error, place);
  return isGone(error) ? unreachable(error, connection) : undefined;
}
