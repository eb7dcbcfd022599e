// Which of a task's records someone wants, and in which order.
import { UsageError } from "../../engine/errors.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { FlatColumn } from "../../rdf/plan.ts";

export const OPERATORS = ["has", "lacks", "is", "not", "gt", "ge", "lt", "le", "empty", "filled"] as const;
export type Operator = (typeof OPERATORS)[number];

/** Sorts by the time of publication. */
export const PUBLISHED = "_published";

/** A value in the form in which it is compared. */
export type Comparable = string | number | bigint;

export interface Condition {
  /** Its place among the task's columns. */
  column: number;
  operator: Operator;
  value: Comparable;
}

export interface RecordQuery {
  /** Each must stand in some column. */
  words: string[];
  conditions: Condition[];
  /** Without a column, by the time of publication. */
  sort: { column?: number; isDescending: boolean };
}

/** As the API takes it. */
export interface WrittenQuery {
  q?: string;
  /** Each is `column:operator:value`. */
  where?: string[];
  /** A column, after a `-` for the greatest first. */
  sort?: string;
}

/** A list is compared as its items' text. */
export function comparedAs({ type, array }: FlatColumn): "number" | "date" | "list" | "text" {
  return array ? "list" : isNumberType(type) ? "number" : isDateType(type) ? "date" : "text";
}

/** Letter case and full-width forms make no difference. */
export const fold = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("\0", " ");

/** A whole number keeps every digit that 64 bits hold. */
export function toComparableNumber(value: string | number): number | bigint | undefined {
  if (/^-?\d{1,19}$/.test(String(value)) && BigInt.asIntN(64, BigInt(value)) === BigInt(value)) return BigInt(value);
  return String(value).trim() === "" || !Number.isFinite(Number(value)) ? undefined : Number(value);
}

export function isPlain({ words, conditions, sort }: RecordQuery): boolean {
  return words.length + conditions.length === 0 && sort.column === undefined && sort.isDescending;
}

export function placeOf(columns: FlatColumn[], name: string): number {
  const names = columns.map((column) => column.name);
  if (names.includes(name)) return names.indexOf(name);
  throw new UsageError("unknown-column", `the task has no column "${name}"; ${suggest(name, names, "it has")}`);
}

export function readQuery(
  columns: FlatColumn[],
  { q = "", where = [], sort = `-${PUBLISHED}` }: WrittenQuery,
): RecordQuery {
  const sorted = sort.replace(/^-/, "");
  return {
    words: fold(q).split(/\s+/).filter(Boolean),
    conditions: where.map((written) => readCondition(columns, written)),
    sort: { column: sorted === PUBLISHED ? undefined : placeOf(columns, sorted), isDescending: sorted !== sort },
  };
}

function readCondition(columns: FlatColumn[], written: string): Condition {
  const [name = "", given, ...rest] = written.split(":");
  const [column, text] = [placeOf(columns, name), fold(rest.join(":")).trim()];
  const refuse = (cure: string): never => {
    throw new UsageError("bad-filter", `the filter "${written}" cannot be read; ${cure}`);
  };
  const operator =
    OPERATORS.find((each) => each === given) ??
    refuse(`write column:operator:value, with one of ${OPERATORS.join(", ")}`);
  if (operator === "empty" || operator === "filled") return { column, operator, value: "" };
  if (text === "") refuse("give it a value");
  const kind = operator === "has" || operator === "lacks" ? "text" : comparedAs(columns[column] as FlatColumn);
  if (kind === "number")
    return { column, operator, value: readNumber(text) ?? refuse("write a number such as 1234.5") };
  if (kind === "date")
    return { column, operator, value: readPeriod(text) ?? refuse("write a date such as 2026-03-01, or 2026-03") };
  return { column, operator, value: text };
}

function readNumber(text: string): number | bigint | undefined {
  const [, digits, unit] = /^\p{Sc}?\s*(-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?)\s*([万亿])?$/u.exec(text) ?? [];
  if (digits === undefined || !/\d/.test(digits)) return undefined;
  return toComparableNumber(digits.replaceAll(",", "") + (unit ? `e${unit === "万" ? 4 : 8}` : ""));
}

/** A year, a month, a day or a time, as the start of the ISO 8601 text of every date within it. */
function readPeriod(text: string): string | undefined {
  const parts = text
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .split(/[-/.年月日t\s:时分秒]+/)
    .filter(Boolean);
  const most = [9999, 12, 31, 23, 59, 59];
  const isSound = (part: string, index: number): boolean =>
    (index === 0 ? /^\d{4}$/ : /^\d\d?$/).test(part) && Number(part) <= (most[index] ?? -1);
  if (parts.length === 0 || !parts.every(isSound)) return undefined;
  return parts.map((part, index) => (["", "-", "-", "t", ":", ":"][index] ?? "") + part.padStart(2, "0")).join("");
}
