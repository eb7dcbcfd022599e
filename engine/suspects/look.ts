// What the engine and its workers say to each other about how a page looks.
import type { FilterPlan } from "../../rdf/plan.ts";
import { asList } from "../values.ts";
import type { FilterResult } from "../workers/protocol.ts";

/** A page apart from its words. */
export type Look = {
  kind: "markup" | "object" | "array" | "text" | "blank";
  /** Hashes of its first elements, or members of JSON. An odd one has a class, an id or a value of its own. */
  parts: number[];
  /** Those of them that occur once, as the parts of a frame do and the rows of a list do not. */
  singles: number[];
  /** It has little text and few links. */
  isSparse: boolean;
  /** Of its text and its values, without the times and serial numbers in them. A long page has none. */
  digest?: string;
};

/** Which pages a worker is to describe: those that lack one of these traits. */
export interface LookWish {
  /** For those that it is enough to describe if they are sparse. */
  common: string[];
  usual: string[];
  /** Every page is wanted, as a sample. */
  isSampling: boolean;
}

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
