import { codeOf, diskError, messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { Connection } from "../../rdf/plan.ts";
import { NewerFormatError } from "./hashcodes.ts";

const PASSING_CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|SQLITE_(BUSY|LOCKED).*|08...|57P0[1235]|53300|40001|40P01|25006|PROTOCOL_.*|ER_(SERVER_SHUTDOWN|CONNECTION_KILLED|CON_COUNT_ERROR|LOCK_DEADLOCK|LOCK_WAIT_TIMEOUT|QUERY_INTERRUPTED))$/;
const PASSING_MESSAGES =
  /connection (terminated|is in closed state|was killed|error|lost)|not queryable|socket (has been ended|is closed)|Timeout acquiring a connection|timeout expired/i;
const FULL_CODES = /^(53100|ER_DISK_FULL|ER_RECORD_FILE_FULL)$/;

/** Without knex's copy of the statement, which would repeat the record. */
export function reasonOf(error: unknown): string {
  const { sqlMessage, detail } = error as { sqlMessage?: string; detail?: string };
  const message = sqlMessage ?? messageOf(error).replace(/^(insert|update|delete|select|with) [^]* - /i, "");
  return `${message}${detail ? ` (${detail})` : ""}`.slice(0, 500);
}

export function describe({ dialect, location = "" }: Connection): string {
  return dialect === "sqlite" ? location : location.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
}

/**
 * The error for trouble with the database as a whole: passing, or fatal to the run. Gives nothing if the database
 * merely refused a statement.
 */
export function troubleIn(error: unknown, connection: Connection): SluiceError | undefined {
  const [code, place] = [codeOf(error), `the database ${describe(connection)}`];
  if (error instanceof NewerFormatError) return new SluiceError("newer-format", `${place}: ${error.message}`);
  if (FULL_CODES.test(code))
    return new SluiceError("disk", `${place} is out of space; free some and run the command again`, { cause: error });
  if (code.startsWith("SQLITE_") && !PASSING_CODES.test(code)) return diskError(error, place);
  if (
    !PASSING_CODES.test(code) &&
    !PASSING_MESSAGES.test(messageOf(error)) &&
    (error as { errno?: number }).errno !== 1927
  )
    return undefined;
  const state = code.startsWith("SQLITE_")
    ? "is locked by another program"
    : `cannot be reached (${reasonOf(error) || code})`;
  return new UnavailableError("unavailable", `${place} ${state}`, { cause: error });
}
