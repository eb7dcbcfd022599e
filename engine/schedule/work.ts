// The kinds of work in a run's queue. They are stored as JSON, so a change to them is a change of the state format.
import type { ClassRequest } from "../contracts/filter-thread.ts";
import type { RecordPayload } from "../records/record-view.ts";
import type { Lineage, Origin } from "../records/rows.ts";
import { digestOf, type Json } from "../values.ts";
import { type FormSubmission, hostOf, withRouteOnly } from "../web/address.ts";
import { withoutSessionIds } from "../web/session-ids.ts";

/** A list page with `until="known"`, which waits to learn whether the records below it are known. */
export interface WaitingPage {
  id: string;
}

/** Where in the tree a piece of work stands. */
export interface Place {
  lineage: Lineage;
  /** The list pages above it that wait. Queued jobs are stored with this name. */
  gates: WaitingPage[];
}

/** How far a `<page>` has come. Pages are taken one after another; reading ahead only fills the cache. */
export interface Series {
  id: string;
  /** The position among the filter's inputs, for those with `{page}`. */
  input: number;
  /** Pages read before this one, and pages that counted towards `count`. */
  index: number;
  counted: number;
  failuresInARow: number;
  /** Pages without a new row, which only a cursor goes on from. */
  barrenInARow?: number;
  /** The pager's links that are still to be read. */
  frontier?: string[];
  /** The page before, if it waits. */
  after?: WaitingPage;
  /** Under `until="known"`, names the list from run to run. */
  list?: string;
  /** The rows on its fullest page so far, and on the page before. */
  rows?: [most: number, last: number];
  /** When the page before was read. */
  readAt?: number;
  /** The run was interrupted between two of its pages, and the list may have moved meanwhile. */
  isBroken?: boolean;
}

export const isShort = ({ rows: [most, last] = [0, 0] }: Pick<Series, "rows">): boolean => last < most;

export interface PageWork extends Place, Pick<ClassRequest, "data" | "headers" | "api"> {
  /** A `probe` looks past the page at which a list seemed to end. */
  kind: "page" | "prefetch" | "probe";
  filters: string[];
  url: string;
  /** What its rows' ids start with, among the pages under one parent row. */
  order: string;
  /** `rule`: the rule file names it. `input`: a row asked for it. The others were found on one of the filter's pages. */
  via: "rule" | "input" | "download" | "link" | "class";
  /** The address as its page wrote it, with a session id that `url` is without. */
  sendAs?: string;
  /** The value of `{page}`. */
  token?: string;
  form?: FormSubmission;
  series?: Series;
  /** Links between the first page and this one, for `<follow>`. */
  depth?: number;
  /** The round of a `<follow topic>` that chose it. The first pages are of round 0. */
  round?: number;
  /** For a root filter: see `PlacedRow.source`. */
  source?: string;
  /** It has waited for the run's other pages, to be judged against them or to learn what lies below the page before. */
  hasWaited?: boolean;
}

/** Waits for a round of a `<follow topic>`, and chooses the pages of the next. */
export interface FrontierWork extends Place {
  kind: "frontier";
  filter: string;
  order: string;
  round: number;
  /** It found no link to go on with, and waits in case a failed page is retried. */
  isLastTry?: boolean;
}

export interface QueryWork extends Place {
  kind: "query";
  filter: string;
}

/** Some results of a query, or some lines of a large table, for a worker to take keys from. */
export interface ResultsWork extends Place {
  kind: "results";
  filter: string;
  order: string;
  results?: Json[];
  /** In place of the results, where they are stored. `rows` counts those of the parts before. */
  parts?: { name: string; index: number; count: number; rows: number; table?: Origin };
}

export interface MergeWork extends Place {
  kind: "merge";
  filter: string;
  order: string;
  series: string;
}

/** A record that waits for its branches. */
export interface RecordWork extends Place {
  kind: "record";
  block: string;
}

/** A complete record whose files are still to be downloaded. */
export interface FilesWork {
  kind: "files";
  block: string;
  gates: WaitingPage[];
  payload: RecordPayload;
}

export type Work = PageWork | FrontierWork | QueryWork | ResultsWork | MergeWork | RecordWork | FilesWork;

export function newSeries(id: string, input: number): Series {
  return { id, input, index: 0, counted: 0, failuresInARow: 0 };
}

/** The filters whose rows a piece of work may give. */
export function filtersOf(work: Work): string[] {
  if ("filters" in work) return work.filters;
  return "filter" in work ? [work.filter] : [];
}

/** Names a page among those that one filter reads under one parent row. */
export function visitKey(place: Place, filter: string, url: string): string {
  return digestOf([place.lineage.at(-1)?.id, filter, withoutSessionIds(withRouteOnly(url))]);
}

/** Where a class keeps its state for a site. */
export function classSpace(name: string, url: string): string {
  return `class ${name} ${hostOf(url)}`;
}
