// What a statement does, as far as its opening words tell.
import type { Dialect, Statement } from "./plan.ts";

const COMMENTS = /\/\*[^]*?\*\/|(?:--|#(?![>-]))[^\n]*/g;
const LITERALS = /'(?:[^']|'')*'/g;
const PART = String.raw`(?:"[^"]+"|\x60[^\x60]+\x60|\[[^\]]+\]|[\p{L}\p{N}_$]+)`;
const WRITE = new RegExp(
  String.raw`(?:\b(?:insert|replace|merge)(?:\s+\w+){0,2}?\s+into|(?:^|[()])\s*(?:update(?:\s+or\s+\w+|\s+ignore)?|delete\s+from))\s+(?:only\s+)?(${PART}(?:\.${PART})?)`,
  "giu",
);
const CREATE = new RegExp(
  String.raw`^create\s+(?:unlogged\s+)?table\s+(?:if\s+not\s+exists\s+)?(${PART}(?:\.${PART})?)`,
  "iu",
);
const ENDS_TRANSACTION =
  /^(?:commit|end|abort|begin(?!\s+not\s+atomic)|start\s+transaction|rollback(?!(?:\s+\w+)?\s+to\b)|prepare\s+transaction|xa)\b/i;
/** From the list of statements that cause an implicit commit, in the manuals of MySQL and MariaDB. */
const COMMITS_IN_MYSQL =
  /^(?:(?:create|drop)(?!(?:\s+or\s+replace)?\s+temporary\b)|alter|rename|truncate|grant|revoke|(?:un)?lock\s+tables?|analyze\s+table|optimize|repair|check\s+table|flush|set\s+(?:\S*\s*)?autocommit)\b/i;

function codeOf(statement: Statement): string {
  const text = statement.map((piece) => (typeof piece === "string" ? piece : "?")).join("");
  return text.replace(LITERALS, "''").replace(COMMENTS, " ").trim();
}

/** The tables that it inserts into, updates or deletes from. A name without quotes is as the rule writes it. */
export function tablesWrittenBy(statement: Statement): string[] {
  return Array.from(codeOf(statement).matchAll(WRITE), ([, name = ""]) => unquoted(name));
}

/** The lasting table that it creates, if it does. */
export function tablesCreatedBy(statement: Statement): string[] {
  const name = CREATE.exec(codeOf(statement))?.[1];
  return name === undefined ? [] : [unquoted(name)];
}

const unquoted = (name: string): string => name.replace(/["`[\]]/g, "");

export function onlyInserts(statement: Statement): boolean {
  return /^(?:insert|replace|merge|select)\b/i.test(codeOf(statement));
}

/** The words with which a statement would end the transaction that it runs in, if it would. */
export function endOfTransactionIn(statement: Statement, dialect: Dialect): string | undefined {
  const code = codeOf(statement);
  return (ENDS_TRANSACTION.exec(code) ?? (dialect === "mysql" ? COMMITS_IN_MYSQL.exec(code) : null))?.[0];
}
