import type { IndexDocument } from "../contracts/filter-thread.ts";
import type { Values } from "../values.ts";

/** A row with its place in the run's tree. */
export interface PlacedRow {
  /** Its parent's id and a segment of its own. Sorted as text, ids are in page order. */
  id: string;
  filter: string;
  values: Values;
  documents?: IndexDocument[];
  /** When its page was asked for. */
  at: number;
  /** Its page's charset, unless that is UTF-8. */
  charset?: string;
  /** Names the run's copy of its page, if its record may come to review. */
  page?: string;
  /** For a page that `revisit` may skip: its cache key, and whether it was skipped this time. */
  revisit?: { key: string; skipped: boolean };
  /** A digest of the start address and the parameters that led to a root filter's row. */
  source?: string;
  /** The keys whose values were counted from the clock, as for "3 hours ago". */
  relative?: string[];
  /** Its rank, from the oldest, among the rows of its page that differ in nothing but such values. */
  twin?: number;
  /** The keys that a page which was not to be had would have filled or completed. */
  unread?: string[];
}

/** What the rows of one page have in common. */
export type Origin = Pick<PlacedRow, "at" | "charset" | "page" | "revisit" | "source" | "unread">;

/** A row and its ancestors, the root filter's first. */
export type Lineage = PlacedRow[];

/** A number as text that sorts as the number does. */
export function ordinal(number: number): string {
  const digits = number.toString(36);
  return digits.length.toString(36) + digits;
}

export function rowId(lineage: Lineage, segment: string): string {
  return `${lineage.at(-1)?.id ?? ""}${segment}/`;
}

/** The id of a row's ancestor at a depth, where 0 is the task itself. */
export function ancestorId(id: string, depth: number): string {
  let end = 0;
  for (let level = 0; level < depth; level++) end = id.indexOf("/", end) + 1;
  return id.slice(0, end);
}

/** Names the rows that a filter gives under one ancestor. */
export function barrierOf(lineage: Lineage, depth: number, filter: string): string {
  return `${lineage[depth - 1]?.id ?? ""}>${filter}`;
}

export function valueIn(lineage: Lineage, filter: string, key: string): Values[string] {
  return lineage.find((row) => row.filter === filter)?.values[key] ?? null;
}
