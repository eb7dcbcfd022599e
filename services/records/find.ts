// Answers a query from a column cache.
import type { FlatColumn } from "../../rdf/plan.ts";
import { type ColumnCache, SHORT_TEXT } from "./column-cache.ts";
import { type Comparable, comparedAs, type Condition, type RecordQuery } from "./query.ts";

/** Up to this many matches are sorted. With more, a page of them is soon met by walking the sorted column's index. */
const FEW_MATCHES = 20_000;
const COMPARISONS = { gt: ">", ge: ">=", lt: "<", le: "<=" };
/** Follows every date that a period begins. */
const AFTER_PERIOD = "~";

type Clause = [sql: string, ...values: Comparable[]];

export interface Found {
  total: number;
  hashcodes: string[];
}

export function findPage(cache: ColumnCache, query: RecordQuery, offset: number, limit: number): Found {
  const pluck = <Item>(sql: string, ...values: Comparable[]): Item[] =>
    cache.db.prepare(sql).pluck().all(values) as Item[];
  const [where, ...values] = whereOf(cache.columns, query);
  const { column } = query.sort;
  const page = `order by ${orderOf(query)} limit ${limit} offset ${offset}`;
  // One column's index is narrower than the table. For several, looking each entry up would cost more than a scan.
  const isNarrow = query.words.length === 0 && new Set(query.conditions.map((each) => each.column)).size < 2;
  const source =
    isNarrow || query.conditions.some(({ operator }) => operator === "is") ? "records" : "records not indexed";
  const read = cache.db.transaction((): Found => {
    const few = pluck<number>(`select position from ${source} where ${where} limit ${FEW_MATCHES}`, ...values);
    if (few.length < FEW_MATCHES) {
      const listed = "records not indexed where position in (select value from json_each(?))";
      return { total: few.length, hashcodes: pluck(`select hashcode from ${listed} ${page}`, JSON.stringify(few)) };
    }
    const walked = column === undefined ? "not indexed" : `indexed by by_c${column}`;
    return {
      total: pluck<number>(`select count(*) from ${source} where ${where}`, ...values)[0] ?? 0,
      hashcodes: pluck(`select hashcode from records ${walked} where ${where} ${page}`, ...values),
    };
  });
  return read();
}

/** Every match in order, a line each: a million strings are slow to pass between processes, and one is not. */
export function findAll(cache: ColumnCache, query: RecordQuery): string {
  const [where, ...values] = whereOf(cache.columns, query);
  const sql = `select hashcode from records not indexed where ${where} order by ${orderOf(query)}`;
  return cache.db.prepare(sql).pluck().all(values).join("\n");
}

function orderOf({ sort: { column, isDescending } }: RecordQuery): string {
  const direction = isDescending ? "desc" : "asc";
  return `${column === undefined ? "" : `c${column} ${direction} nulls last, `}position ${direction}`;
}

function whereOf(columns: FlatColumn[], { words, conditions }: RecordQuery): Clause {
  const inAnyColumn = (word: string): Clause => {
    // Writing out a million numbers to look for letters in them would take most of the time.
    const searched = columns.flatMap((column, at) =>
      comparedAs(column) === "number" && /[^\d.-]/.test(word) ? [] : at,
    );
    return joined(
      [...searched.map((at): Clause => [`instr(c${at}, ?)`, word]), inLongText("instr(text, ?)", word)],
      "or",
    );
  };
  const clauses = [
    ...conditions.map((each) => clauseOf(columns[each.column] as FlatColumn, each)),
    ...words.map(inAnyColumn),
  ];
  return clauses.length > 0 ? joined(clauses, "and") : ["true"];
}

function joined(clauses: Clause[], operator: string): Clause {
  return [clauses.map(([sql]) => `(${sql})`).join(` ${operator} `), ...clauses.flatMap(([, ...values]) => values)];
}

function inLongText(test: string, value: Comparable, column?: number): Clause {
  return [
    `+position in (select position from texts where ${column === undefined ? "" : `place = ${column} and `}${test})`,
    value,
  ];
}

function clauseOf(described: FlatColumn, condition: Condition): Clause {
  const { column, operator, value } = condition;
  const [cell, kind] = [`c${column}`, comparedAs(described)];
  const has = (part: Comparable): Clause =>
    joined([[`instr(${cell}, ?)`, part], inLongText("instr(text, ?)", part, column)], "or");
  switch (operator) {
    case "empty":
      return [`${cell} is null`];
    case "filled":
      return [`${cell} is not null`];
    case "has":
      return has(value);
    case "lacks":
    case "not": {
      const [sql, ...values] = clauseOf(described, { ...condition, operator: operator === "not" ? "is" : "has" });
      return [`${cell} is null or not (${sql})`, ...values];
    }
    case "is":
      if (kind === "list") return has(`\n${value}\n`);
      if (kind === "date") return [`${cell} between ? and ?`, value, `${value}${AFTER_PERIOD}`];
      return String(value).length > SHORT_TEXT ? inLongText("text = ?", value, column) : [`${cell} = ?`, value];
    default: {
      const compared = `${cell} ${COMPARISONS[operator]} ?`;
      // In SQLite any text, such as a default of "n/a", is greater than any number.
      if (kind === "number") return [`${compared} and ${cell} < ''`, value];
      if (kind !== "date") return [compared, kind === "list" ? `\n${value}\n` : value];
      return [
        `${compared} and ${cell} < ':'`,
        operator === "gt" || operator === "le" ? `${value}${AFTER_PERIOD}` : value,
      ];
    }
  }
}
