import type { FilterPlan } from "../../rdf/plan.ts";
import { asList } from "../values.ts";
import type { FilterResult } from "../workers/protocol.ts";

/** All that filters can find on a page: rows, named by the filter's id, and values, named `filter.key`. */
export function allTraits(filters: FilterPlan[]): string[] {
  return filters.flatMap(({ id, columns }) => [id, ...columns.map((column) => `${id}.${column.id}`)]);
}

/** What filters found on a page. Nothing can be said of one whose rows a class has yet to give, or that is off topic. */
export function traitsOf(filters: FilterPlan[], results: FilterResult[]): string[] | undefined {
  const traits: string[] = [];
  for (const [index, { matched, rows, lacking, requests, isOffTopic }] of results.entries()) {
    if (isOffTopic || (requests && rows.length === 0)) return undefined;
    const filter = filters[index];
    if (matched === 0 || !filter) continue;
    traits.push(filter.id);
    for (const { id } of filter.columns) {
      // Rows that a condition dropped were found all the same.
      const isFound = rows.length === 0 ? !lacking?.[id] : rows.some(({ values }) => asList(values[id]).length > 0);
      if (isFound) traits.push(`${filter.id}.${id}`);
    }
  }
  return traits;
}
