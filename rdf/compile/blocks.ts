import {
  type BlockPlan,
  type Connection,
  filterOf,
  type FilterPlan,
  type FlatColumn,
  type KeyReference,
  type Need,
  type Reference,
  sharedDepth,
  type SqlPlan,
} from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import { endOfTransactionIn } from "../sql-effects.ts";
import { compileRecordAlerts } from "./alerts.ts";
import { chooseColumns } from "./columns.ts";
import type { Context } from "./context.ts";
import { compileReference, compileSql } from "./references.ts";
import { deepest } from "./tree.ts";

export interface BlockSource {
  id: string;
  connection: Connection;
  /** None for the block that a task without a `<database>` gets. */
  element?: RuleElement<typeof schema.database>;
}

export interface Tree {
  taskId: string;
  /** In the order of the file. */
  filters: FilterPlan[];
  columns: FlatColumn[];
}

const referenceTo = ({ filter, id }: Pick<FlatColumn, "filter" | "id">): KeyReference => ({
  kind: "key",
  filter,
  key: id,
  all: false,
});

export async function compileBlock(
  context: Context,
  tree: Tree,
  source: BlockSource,
  isFirst: boolean,
): Promise<BlockPlan> {
  const { id, connection, element } = source;
  /** The references that stand for one value of the record, and so choose its filter. */
  const direct: KeyReference[] = [];
  const uses: KeyReference[] = [];
  const hashcode = compileHashcode(context, source, direct);
  const sqls = compileSqls(context, source, (reference, perRow) => {
    uses.push(perRow ? { ...reference, all: true } : reference);
    if (!perRow) direct.push(reference);
  });
  const className = element?.given("class");
  const plugin =
    element && className && (await context.loadClass(className, "DatabaseTask", element.children("option")));
  // A block that says nothing about storing, and is not just there for a query, stores a table named after the task.
  const isQueried = tree.filters.some(({ inputs }) =>
    inputs.some((input) => input.kind === "query" && input.database === id),
  );
  const storesNothing = sqls.length === 0 && !element?.has("class") && !element?.has("table");
  const table = element?.get("table") ?? (storesNothing && (!isQueried || !element) ? tree.taskId : undefined);
  const takesAll = table !== undefined || className !== undefined || storesNothing;
  const columns = element && chooseColumns(context, element, tree.filters, table !== undefined);
  const isChosen = columns !== undefined && className === undefined;
  if (takesAll) uses.push(...(isChosen ? columns : tree.columns).map(referenceTo));

  const named = element?.given("for");
  const referred = isChosen ? [...direct, ...columns.map(referenceTo)] : direct;
  const candidates = takesAll && !isChosen ? tree.filters : referredFilters(tree, referred, sqls);
  const recordFilter =
    named && context.checkFilter(named)
      ? filterOf(tree, named.value)
      : (deepest(candidates.filter(({ sink }) => !sink)) ??
        deepest(tree.filters.filter(({ sink }) => !sink)) ??
        tree.filters[0]);
  if (!recordFilter) throw new Error("a block needs a filter");

  for (const sql of element?.children("sql") ?? []) {
    const perRow = tree.filters.find((filter) => filter.id === sql.get("for"));
    if (perRow && !perRow.path.includes(recordFilter.id) && context.isPlaced(perRow)) {
      const message = `filter "${perRow.id}" is not below "${recordFilter.id}", whose rows are the records`;
      context.report.error(
        sql.where("for"),
        "bad-for",
        message,
        `set for="${perRow.path.at(-2) ?? perRow.id}" on the <database>`,
      );
    }
  }
  // A value from the record's own line is one value, however it was reached.
  const onOwnLine = (reference: KeyReference): KeyReference =>
    recordFilter.path.includes(reference.filter) ? { ...reference, all: false } : reference;
  const told: KeyReference[] = [];
  const shape = { columns: tree.columns, hasHashcode: hashcode !== undefined };
  const alerts = compileRecordAlerts(
    context,
    element?.children("alert") ?? [],
    shape,
    (reference) => void told.push(reference),
  );
  // A key that only an alert reads can change, but is no part of a default hashcode.
  if (hashcode) uses.push(...told);
  const used = distinct(uses.map(onOwnLine));
  const wholeBranches = [
    ...sqls.flatMap((sql) => sql.for ?? []),
    ...(isFirst ? tree.filters.filter(({ sink }) => sink).map(({ id }) => id) : []),
  ];
  const own = recordFilter.columns.map(({ id }) => referenceTo({ filter: recordFilter.id, id }));
  const review = compileReview(context, source);
  // A person is shown every key, and so is the export of what was approved.
  const shown = review ? tree.columns.map(referenceTo) : [];
  return {
    id,
    connection,
    for: recordFilter.id,
    hashcode: hashcode ?? (used.length > 0 ? used : own),
    hashcodeIsDefault: !hashcode,
    uses: used,
    needs: needsOf(
      tree,
      recordFilter,
      [...used, ...direct, ...shown, ...told],
      [...wholeBranches, ...(className ? tree.filters.map(({ id }) => id) : [])],
    ),
    table,
    setup: element?.each("setup").flatMap((setup) => compileSql(context, setup, connection.dialect)) ?? [],
    sqls,
    class: plugin?.plan,
    timeoutMs: element?.get("timeout"),
    review,
    columns,
    missing: compileMissing(context, source, table),
    alerts,
    isNamed: element?.has("id") || undefined,
  };
}

function compileMissing(
  { report }: Context,
  { element }: BlockSource,
  table: string | undefined,
): BlockPlan["missing"] {
  const missing = element?.get("missing");
  if (element && missing === "mark" && table === undefined)
    report.error(
      element.where("missing"),
      "conflict",
      "only the rows of a table can be marked",
      'add table="…", or use <sql when="missing">',
    );
  return missing;
}

function compileReview({ report }: Context, { element }: BlockSource): BlockPlan["review"] {
  if (element?.get("review")) return { nearDuplicates: element.get("nearduplicates") ?? "flag" };
  if (element?.has("nearduplicates")) {
    const message = "near-duplicates are looked for only among records under review";
    report.error(element.where("nearduplicates"), "conflict", message, 'add review="true"');
  }
  return undefined;
}

/** The first block if it sees every key, else a twin of it that does and that publishes nowhere. */
export function outputBlock(tree: Tree, first: BlockPlan): BlockPlan {
  const uses = tree.columns.map(referenceTo);
  const hashed = first.hashcode.filter((reference) => reference.kind === "key");
  const needs = needsOf(tree, filterOf(tree, first.for), [...uses, ...hashed], []);
  if (needs.every(({ filter }) => first.needs.some((need) => need.filter === filter))) return first;
  return {
    ...first,
    id: "(output)",
    connection: undefined,
    uses,
    needs,
    table: undefined,
    setup: [],
    sqls: [],
    class: undefined,
    review: undefined,
    columns: undefined,
    alerts: undefined,
  };
}

function compileHashcode(context: Context, { element }: BlockSource, found: KeyReference[]): Reference[] | undefined {
  const given = element?.given("hashcode");
  if (!given) return undefined;
  return Array.from(given.value.matchAll(/\$\{([^{}]*)\}|[^\s,，]+/g)).flatMap(([whole, inner = whole]) => {
    const at = context.report.narrow(given.at, whole);
    return (
      compileReference(context, inner.trim(), at, { lists: true, onKey: (reference) => void found.push(reference) }) ??
      []
    );
  });
}

function compileSqls(
  context: Context,
  source: BlockSource,
  onKey: (reference: KeyReference, perRow: boolean) => void,
): SqlPlan[] {
  const results = new Set<string>();
  return (source.element?.children("sql") ?? []).map((sql) => {
    const [id, text, named] = [sql.get("id"), sql.given("text"), sql.given("for")];
    const perRow = named && context.checkFilter(named) ? named.value : undefined;
    const allowed = {
      lists: true,
      old: true,
      results,
      onKey: (reference: KeyReference) => onKey(reference, perRow !== undefined),
    };
    const statements = text ? compileSql(context, text, source.connection.dialect, allowed) : [];
    for (const words of statements.flatMap(
      (statement) => endOfTransactionIn(statement, source.connection.dialect) ?? [],
    ))
      context.report.error(
        context.report.narrow(text?.at ?? sql.at, words),
        "bad-sql",
        `"${words}" would end the transaction in which a record and its hashcode are written together`,
        "leave transactions to Sluicebox, and put statements that change tables in <setup>",
      );
    if (id && context.keysOf.has(id))
      context.report.error(
        sql.where("id"),
        "duplicate-id",
        `there is already a filter "${id}"`,
        "give each its own id",
      );
    else if (id) context.claimName(results, id, sql.where("id"), "statement");
    return { id, for: perRow, when: sql.get("when") ?? "new", statements };
  });
}

/** A list of a filter's rows, or a statement for each of them, speaks for the parent that holds them all. */
function referredFilters(tree: Tree, direct: KeyReference[], sqls: SqlPlan[]): FilterPlan[] {
  const single = direct.filter(({ all }) => !all).map(({ filter }) => filter);
  const listed = [
    ...direct.filter(({ all }) => all).map(({ filter }) => filter),
    ...sqls.flatMap((sql) => sql.for ?? []),
  ];
  const ids = single.length > 0 ? single : listed.map((id) => filterOf(tree, id).path.at(-2) ?? id);
  return tree.filters.filter(({ id }) => ids.includes(id));
}

function needsOf(tree: Tree, recordFilter: FilterPlan, references: KeyReference[], wholeBranches: string[]): Need[] {
  return tree.filters.flatMap((filter) => {
    const toIt = references.filter((reference) => reference.filter === filter.id);
    const all = wholeBranches.includes(filter.id) || toIt.some((reference) => reference.all);
    if (recordFilter.path.includes(filter.id) || (!all && toIt.length === 0)) return [];
    return { filter: filter.id, depth: sharedDepth(filter, recordFilter), all };
  });
}

/** Sorted, so that moving a key or a statement within the file changes no hashcode. */
function distinct(references: KeyReference[]): KeyReference[] {
  const byName = new Map(
    references.map((reference) => [`${reference.filter}.${reference.key}${reference.all ? "[]" : ""}`, reference]),
  );
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, reference]) => reference);
}
