// The columns of a flat record, and of a table.
import { suggest } from "../diagnostic.ts";
import type { FilterPlan, FlatColumn } from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";

export function flatColumns(filters: FilterPlan[]): FlatColumn[] {
  return named(
    filters
      .filter(({ sink }) => !sink)
      .flatMap((filter) =>
        filter.columns.filter(({ id }) => !id.startsWith("_")).map((column) => ({ ...column, filter: filter.id })),
      ),
  );
}

/** What `columns="order.*, line.sku"` chooses, in its order. */
export function chooseColumns(
  context: Context,
  element: RuleElement<typeof schema.database>,
  filters: FilterPlan[],
  hasTable: boolean,
): FlatColumn[] | undefined {
  const { report } = context;
  const given = element.given("columns");
  if (!given) return undefined;
  if (!hasTable)
    report.error(given.at, "conflict", "only a table has columns to choose", 'add table="…", or leave columns out');
  const all = flatColumns(filters);
  const chosen = Array.from(given.value.matchAll(/[^\s,，;]+/g)).flatMap(([written]) => {
    const name = written.replace(/^\$\{|\}$/g, "");
    const found = all.filter(({ filter, id, name: own }) => [`${filter}.${id}`, `${filter}.*`, own].includes(name));
    const hint = (): string =>
      suggest(
        name,
        all.map(({ filter, id }) => `${filter}.${id}`),
        "the keys are",
      );
    if (found.length === 0)
      report.error(
        report.narrow(given.at, written),
        "unknown-key",
        `"${name}" is no key that a table can have`,
        hint(),
      );
    return found;
  });
  return chosen.length > 0 ? named([...new Set(chosen)]) : undefined;
}

/** A column has its key's id as its name, unless another has that id too. */
function named(columns: Omit<FlatColumn, "name">[]): FlatColumn[] {
  // SQLite and MySQL compare column names without case.
  const uses = new Map<string, number>();
  for (const { id } of columns) uses.set(id.toLowerCase(), (uses.get(id.toLowerCase()) ?? 0) + 1);
  return columns.map((column) => ({
    ...column,
    name: uses.get(column.id.toLowerCase()) === 1 ? column.id : `${column.filter}.${column.id}`,
  }));
}
