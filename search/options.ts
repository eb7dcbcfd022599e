import type { Rewrite } from "./assist/rewrite.ts";
import type { Fields } from "./document.ts";
import { SearchError } from "./errors.ts";
import type { Facets } from "./query/facets.ts";
import type { Mode } from "./query/plan.ts";
import type { Sort } from "./query/ranking.ts";
import type { Scope } from "./store/snapshot.ts";

export interface SearchOptions {
  /** How words side by side match: any of them (`broad`, the default), `all` of them, or as one `exact` phrase. */
  mode?: Mode;
  /** `metadata` leaves out the body. Default: `full`. */
  scope?: Scope;
  /** Nothing in the query is syntax. */
  plain?: boolean;
  /** Earlier queries, whose results this one narrows. */
  within?: string | string[];
  kind?: string | string[];
  source?: string | string[];
  /** A period or a range, as after `date:`. */
  date?: string;
  /** `date` is newest first. Default: `relevance`. */
  sort?: Sort;
  /** Counted from 1. */
  page?: number;
  /** Hits on a page. Default: 10. */
  limit?: number;
  facets?: boolean;
  /** Each of these is on unless it is false. */
  snippets?: boolean;
  rewrite?: boolean;
  log?: boolean;
}

/** With `log: false`, nothing that others have searched for is offered. */
export type SuggestOptions = Pick<SearchOptions, "log">;

export interface Hit {
  id: string;
  score: number;
  /** As they were indexed. This is plain text: escape it before it goes into a page. */
  fields: Fields;
  /** Escaped HTML, with the query's words in `<mark>`. */
  html?: { title: string; snippet: string };
}

export interface SearchResult {
  query: string;
  /** What was searched for instead, if the query was rewritten. */
  searchedFor?: Rewrite;
  total: number;
  page: number;
  hits: Hit[];
  facets?: Facets;
}

const CHOICES = { mode: ["broad", "all", "exact"], scope: ["full", "metadata"], sort: ["relevance", "date", "oldest"] };

export function checkCount(name: string, value: number): void {
  if (!Number.isSafeInteger(value) || value < 1)
    throw new SearchError("bad-option", `${name} must be a whole number, 1 or more, not ${value}`);
}

export function checkOptions(options: SearchOptions): void {
  for (const name of ["mode", "scope", "sort"] as const) {
    const value = options[name];
    if (value !== undefined && !CHOICES[name].includes(value))
      throw new SearchError("bad-option", `${name} cannot be "${value}"; choose from ${CHOICES[name].join(", ")}`);
  }
  checkCount("page", options.page ?? 1);
  checkCount("limit", options.limit ?? 1);
}
