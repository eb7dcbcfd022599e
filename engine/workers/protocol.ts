// What passes between the engine and its worker threads. Results are also cached, so they are JSON.
import type { MessagePort } from "node:worker_threads";
import type { Plan } from "../../rdf/plan.ts";
import type { HeldBody, Page } from "../contracts/fetcher.ts";
import type { ClassRequest, IndexDocument } from "../contracts/filter-thread.ts";
import type { PackedError } from "../processes/channel.ts";
import type { Look, LookWish } from "../suspects/look.ts";
import type { Json, Values } from "../values.ts";
import type { FormSubmission } from "../web/address.ts";

export type WorkerPlan = Pick<Plan, "directory" | "timezone" | "localZone" | "filters"> & {
  http: Pick<Plan["http"], "maxBytes">;
};

/** What holds for all the lines of a table that is read in parts. */
export interface TableHead {
  url: string;
  charset: string;
  /** Each column's name and position. */
  columns: [string, number][];
  /** Lines that show every way in which the table writes its dates and numbers, to settle those that are ambiguous. */
  examples: string[][];
}

export type Source =
  | ({ kind: "page"; status: number } & Page)
  | { kind: "query"; results: Json[] }
  /** Some lines of a large CSV file. */
  | ({ kind: "table"; lines: string[][] } & TableHead)
  /** The rows of all the pages of a `<page merge>`. */
  | { kind: "merge"; rows: ExtractedRow[]; charset: string };

export interface Extraction {
  /** The filters that read the source. Their text-reading descendants run too. */
  filters: string[];
  source: Source;
  now: number;
  /** Those values of the ancestors that the filters refer to. */
  ancestors: Record<string, Values>;
  /** The `relative` of those ancestors that have one, by filter. */
  relative?: Record<string, string[] | undefined>;
  /** By class name. */
  state: Record<string, Record<string, Json>>;
  data?: Json;
  look?: LookWish;
  /** Asks for `inspections`, as a trial does. */
  inspect?: boolean;
}

export interface ExtractedRow {
  values: Values;
  /** The keys whose value was counted from the clock, as `3 hours ago` is, or was made from such a value. */
  relative?: string[];
  documents?: IndexDocument[];
  /** What the filters that read this row's text made of it. */
  children?: FilterResult[];
}

export interface FilterResult {
  filter: string;
  rows: ExtractedRow[];
  /** Rows with some value, counted before `required`, `keep` and the like drop any. */
  matched: number;
  dropped: number;
  /** By `required` key, the matched rows that were dropped for lack of it. */
  lacking?: Record<string, number>;
  /** A digest of the matched rows, for a filter with a `<page>`. */
  fingerprint?: string;
  /** The pager's addresses, or the cursor. */
  next?: string[];
  form?: FormSubmission;
  /** The list goes on beyond what was read, by a way that is not taken: a browser stopped short, or a script pages. */
  isCut?: boolean;
  /** The pager has only a link that names no code, as on a last page, or where a script listens to it. */
  blankLink?: string;
  /** The addresses for `<follow>`. */
  links?: string[];
  /** Those of them that the page wrote with a session id, and how. */
  sessionLinks?: Record<string, string>;
  /** With a topic: how much each of `links` promises, and whether the page's rows are to be dropped. */
  scores?: number[];
  isOffTopic?: boolean;
  requests?: ClassRequest[];
}

export interface PageResult {
  url: string;
  charset: string;
  results: FilterResult[];
  warnings: string[];
  remembered: { class: string; key: string; value: Json }[];
  /** If it was asked for, and the page lacks something. */
  look?: Look;
  /** A class had to finish its row without a page that it asked for. */
  isPartial?: boolean;
  /** What went wrong and where the values lie, in a form that only the trial knows. */
  inspections?: unknown;
}

export interface WorkerJob {
  /** Its number on the thread's TurnBoard. */
  id: number;
  /** A run that is open on the thread and an Order for it, or a WorkerPlan as JSON and an Extraction. */
  to: number | string;
  order: unknown;
  /** It goes ahead of the jobs that wait on its thread. */
  isUrgent?: boolean;
}

export interface HeldBodies {
  read(held: HeldBody): Uint8Array;
}

export function workerPlanOf({ directory, timezone, localZone, filters, http }: Plan): WorkerPlan {
  return { directory, timezone, localZone, filters, http: { maxBytes: http.maxBytes } };
}

/** A thread's first task gives it its ends of the Link and of the TurnBoard. */
export type WorkerTask = WorkerJob[] | { port: MessagePort; board: Float64Array<SharedArrayBuffer> };

export type WorkerReply = { result: unknown } | { error: PackedError };
