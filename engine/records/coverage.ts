// How much of a list is known to have been read whole. `until="known"` may stop only there.

/** The top of the stretch of a list that runs have read whole, down to the list's end. */
export type Coverage = {
  /** A digest of the rule that read it. Another rule may find more in the same pages. */
  definition: string;
  /** When it last grew. */
  at: number;
  /** The hashcodes of records below each of which the list is covered, from the top. */
  records: string[];
  /** By block, some of those that its database had. A database that lacks them is not the one that was filled. */
  proof: Record<string, string[]>;
};

/** What a run made of one page of a list. */
export interface ListPage {
  /** In page order. */
  records: { block: string; hashcode: string; isStored: boolean }[];
  /** The page, or one below it, was not read. */
  isTroubled: boolean;
}

/**
 * Why a list was not read further. `known`: at covered records. `last`: after a page with fewer rows than the others.
 * `vague`: in any other way that may be its end. `cut`: before its end. `broken`: its pages may not follow each other.
 */
export type Ending = "known" | "last" | "vague" | "cut" | "broken";

const PAGES_KEPT = 3;
const RECORDS_KEPT = 200;
/** A list that goes on ending short of what was covered has dropped its old entries. */
const DOUBT_MS = 7 * 86_400_000;

export function isCovered({ records, isTroubled }: ListPage, covered: ReadonlySet<string>): boolean {
  return !isTroubled && records.length > 0 && records.every(({ hashcode }) => covered.has(hashcode));
}

/** The pages, from the top, that a run adds to a list's coverage. */
export function newlyCovered(before: Coverage | undefined, pages: ListPage[], ending: Ending, now: number): ListPage[] {
  const covered = new Set(before?.records);
  // An old entry that is pinned to the top of a page says nothing about what follows it.
  const lastKnown = pages.findLastIndex(({ records }) => covered.has(records.at(-1)?.hashcode ?? ""));
  const isBelieved = !before || lastKnown >= 0 || now - before.at > DOUBT_MS;
  const isWhole = ending === "known" || ending === "last" || (ending === "vague" && isBelieved);
  const read = isWhole ? pages : pages.slice(0, ending === "cut" ? lastKnown + 1 : 0);
  const clean = read.slice(read.findLastIndex(({ isTroubled }) => isTroubled) + 1);
  let kept = 0;
  return clean.filter(
    ({ records }, index) => (kept += records.length) - records.length < RECORDS_KEPT || index < PAGES_KEPT,
  );
}

/** The covered records, with those from earlier runs after them in case the site drops the newest. */
export function recordsAfter(before: Coverage | undefined, pages: ListPage[]): string[] {
  const added = pages.flatMap(({ records }) => records.map(({ hashcode }) => hashcode));
  const older = before?.records ?? [];
  return [...new Set([...added, ...older])].slice(0, Math.max(2 * added.length, older.length, RECORDS_KEPT));
}
